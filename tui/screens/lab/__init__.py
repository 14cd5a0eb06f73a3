"""The lab: choose data and a model, watch it train, and look into what it gets wrong."""
