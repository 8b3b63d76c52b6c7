"""From held-out losses to an interval, one module to a method."""
