"""What a new cut is made of: accepted edits or joined clips, as one OpenTimelineIO timeline."""
