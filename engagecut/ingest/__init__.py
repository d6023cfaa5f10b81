"""The ways media arrives: WebRTC, the participants' pages and uploads."""
