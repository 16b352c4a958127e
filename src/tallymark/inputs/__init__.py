"""Whatever the user passed becomes checked, canonical arrays. Inputs are never modified."""
