"""How does geometry change through a model's layers?"""
