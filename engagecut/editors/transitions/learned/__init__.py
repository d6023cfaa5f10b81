"""The V-Trans4Style model, its training data and its judging. Needs torch."""
