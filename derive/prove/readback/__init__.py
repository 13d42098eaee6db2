"""From normal forms back to terms."""
