"""What is stored. Each stage has its own module, so editing one record reruns no other stage."""
