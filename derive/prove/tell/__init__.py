"""From normal forms back to terms and steps that people read."""
