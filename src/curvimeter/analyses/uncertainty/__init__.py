"""Are a model's own predictions flat or curved? Its states, their nulls and the verdict."""
