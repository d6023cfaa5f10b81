"""From viewers' seconds, or a retention export, to a curve and the stretches that stand out of it."""
