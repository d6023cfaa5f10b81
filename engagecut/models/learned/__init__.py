"""An estimator learned from users' own labels: its data, training, judging and use."""
