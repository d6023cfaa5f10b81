"""The pictures of the transitions, drawn on yuv420p planes."""
