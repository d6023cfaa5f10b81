"""One ASGI app on one port: sign-in, WHIP, API and dashboard."""
