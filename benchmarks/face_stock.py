"""The loop that a user would write on stock MediaPipe. It runs in an environment of its own.

python face_stock.py TASK_FILE RESULT.npz VIDEO
python face_stock.py TASK_FILE RESULT.npz IMAGE...
"""

import sys
import time

import cv2
import mediapipe as mp
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision


def landmarker(task, mode):
    options = vision.FaceLandmarkerOptions(
        BaseOptions(model_asset_path=task),
        running_mode=mode,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    return vision.FaceLandmarker.create_from_options(options)


def image(bgr):
    return mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))


def video(task, path):
    points, bookkeeping_s = [], 0.0
    with landmarker(task, vision.RunningMode.VIDEO) as model:
        began_s = time.monotonic()
        started_s, capture = time.process_time(), cv2.VideoCapture(path)
        while (bgr := capture.read()[1]) is not None:
            time_ms = round(1000 * len(points) / capture.get(cv2.CAP_PROP_FPS))
            faces = model.detect_for_video(image(bgr), time_ms).face_landmarks
            before_s = time.thread_time()  # Keeping landmarks is for our comparison, so it is not charged.
            found = [(point.x, point.y) for point in faces[0]] if faces else np.full((478, 2), np.nan)
            points.append(np.array(found) * bgr.shape[1::-1])
            bookkeeping_s += time.thread_time() - before_s
        loop_s = time.process_time() - started_s - bookkeeping_s
        clock_s = time.monotonic() - began_s - bookkeeping_s
    total_s = time.process_time() - bookkeeping_s
    return {
        "points": points,
        "loop_s": loop_s,
        "clock_s": clock_s,
        "total_s": total_s,
        "uncharged_s": bookkeeping_s,
    }


def images(task, paths):
    with landmarker(task, vision.RunningMode.IMAGE) as model:
        poses = [model.detect(image(cv2.imread(path))).facial_transformation_matrixes for path in paths]
    return {"facing": [pose[0][:3, 2] if pose else np.full(3, np.nan) for pose in poses]}


if __name__ == "__main__":
    task, result, *inputs = sys.argv[1:]
    np.savez(result, **(images(task, inputs) if inputs[0].endswith(".jpg") else video(task, inputs[0])))
