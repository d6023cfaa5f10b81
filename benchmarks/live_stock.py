"""The peer: aiortc feeding every frame to stock MediaPipe. It runs in MediaPipe's own environment."""

import asyncio
import sys

import aioice.ice
import mediapipe as mp
from aiohttp import web
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from mediapipe.tasks.python import BaseOptions, vision

aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
faces_seen = 0
tasks = []


async def read(track):
    global faces_seen
    options = vision.FaceLandmarkerOptions(
        BaseOptions(sys.argv[2]),
        vision.RunningMode.VIDEO,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    landmarker = vision.FaceLandmarker.create_from_options(options) if track.kind == "video" else None

    def look(frame):
        image = mp.Image(mp.ImageFormat.SRGB, frame.to_ndarray(format="rgb24"))
        return landmarker.detect_for_video(image, round(frame.time * 1000))

    while True:
        frame = await track.recv()
        if landmarker:
            result = await asyncio.to_thread(look, frame)
            faces_seen += len(result.face_landmarks)


async def whip(request):
    connection = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    connection.on("track", lambda track: tasks.append(asyncio.create_task(read(track))))
    await connection.setRemoteDescription(RTCSessionDescription(await request.text(), "offer"))
    await connection.setLocalDescription(await connection.createAnswer())
    return web.Response(status=201, text=connection.localDescription.sdp, headers={"Location": "/whip/1"})


async def terms(request):
    return web.json_response({"paragraphs": [], "version": "", "faces_seen": faces_seen})


app = web.Application()
app.add_routes([web.post("/whip", whip), web.route("*", "/join/any/consent", terms)])
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=lambda _: print("is running", flush=True))
