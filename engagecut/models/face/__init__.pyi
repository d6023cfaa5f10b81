from .finder import find_faces as find_faces
