// Tells the server where a video is, whenever that changes and four times a second.

const EVERY_MS = 250;
const EVENTS = ["playing", "pause", "waiting", "seeking", "seeked", "ratechange", "ended"];

export function reportPlayback(video, send) {
  function report() {
    const ready = video.readyState >= video.HAVE_FUTURE_DATA;
    const playing = ready && !(video.paused || video.ended || video.seeking || document.hidden);
    const sent_s = (performance.timeOrigin + performance.now()) / 1000;
    send({ type: "playback", sent_s, media_s: video.currentTime, rate: playing ? video.playbackRate : 0 });
  }
  for (const name of EVENTS) video.addEventListener(name, report);
  setInterval(report, EVERY_MS);

  // Nobody sees a hidden tab, so the video waits for its viewer.
  let waiting = false;
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) {
      waiting = !video.paused;
      video.pause();
    } else if (waiting) video.play().catch(() => {});
    report();
  });
}
