"""Reads a camera's move from one video and carries it over to another picture.

This is the homography half of CamMimic (arXiv 2504.09472), from its abstract: it warps the picture, and
generates no new views.
"""
