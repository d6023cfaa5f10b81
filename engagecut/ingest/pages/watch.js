// A viewer of a screening: consent, a framing check, then the video.

import { drawFaces } from "./faces.js";
import { reportPlayback } from "./playback.js";
import { byId, problem, show } from "./sections.js";
import { CAMERA, cameraProblem, connect } from "./whip.js";

const main = document.querySelector("main");
const { token, screening, version } = main.dataset;
const film = byId("film");

const PATIENCE_MS = 10_000; // Someone whom the camera cannot find may still watch.
const LAST_SECOND_MS = 2_500;
const THANKS = "Thank you for watching. Your camera is off, and you can close this page.";
const SIGNS = { connecting: "Connecting…", measuring: "Measuring", paused: "Paused", reconnecting: "Connection lost. Reconnecting…" };
const ENDINGS = { ended: "This viewing has ended. Your camera is off.", replaced: "You are watching in another tab now." };

// Storage may be blocked. Then a reload starts a new viewing, and nothing else changes.
function memory(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}
const tab = memory("sessionStorage"), browser = memory("localStorage");

let link, camera, ending, interrupted = false, viewer = tab[screening];

async function ask(method, path, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), keepalive: true };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, and try again.");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function switchOff() {
  clearTimeout(ending);
  interrupted = false;
  film.pause();
  if (document.fullscreenElement) document.exitFullscreen();
  for (const track of camera?.getTracks() ?? []) track.stop();
}

function finish(why) {
  switchOff();
  film.removeAttribute("src");
  film.load();
  delete tab[screening];
  main.classList.remove("watching");
  byId("why").textContent = why;
  byId("erase").hidden = !viewer;
  problem();
  show("after");
}

function leave() {
  browser[screening] = "watched";
  link.stop();
  finish(THANKS);
}

function onState(state, why) {
  if (!(state in SIGNS)) return finish(ENDINGS[state] ?? why);
  byId("sign").dataset.state = state;
  byId("sign").textContent = SIGNS[state];
  problem(why);
  if (state === "measuring") {
    setTimeout(() => (byId("play").disabled = false), PATIENCE_MS);
    if (interrupted && !document.hidden) film.play().catch(() => {});
    interrupted = false;
  } else {
    interrupted ||= !film.paused;
    film.pause();
  }
}

function onMessage({ faces, followed, hint }) {
  drawFaces(byId("faces"), faces.length > 1 || !followed ? faces : [], followed, (face) => link.send({ follow: face }));
  if (followed) byId("play").disabled = false;
  // During the video, a hint for each glance away would itself hold the viewer's attention.
  const text = film.hidden ? hint ?? "You are well framed." : film.paused ? hint ?? "" : "";
  if (byId("hint").textContent !== text) byId("hint").textContent = text;
}

byId("start").onclick = async () => {
  byId("start").disabled = true;
  problem();
  try {
    const asking = async () => navigator.mediaDevices.getUserMedia({ video: CAMERA, audio: false });
    camera = await asking().catch((error) => Promise.reject(new Error(cameraProblem(error))));
    // A reload goes on as the same viewer, so that nobody is counted twice.
    if (viewer && !(await fetch(`/join/${viewer}/consent`)).ok) viewer = undefined;
    viewer ??= (await (await ask("POST", `/watch/${token}/viewers`, { version })).json()).token;
  } catch (error) {
    switchOff();
    return problem(error.message);
  } finally {
    byId("start").disabled = false;
  }
  tab[screening] = viewer;
  camera.getVideoTracks()[0].onended = () => {
    link.stop({ leave: false });
    switchOff();
    show("before");
    problem("The camera has stopped. Start again to go on.");
  };
  byId("camera").srcObject = camera;
  film.src = `/watch/viewers/${viewer}/video#t=${tab[viewer] ?? 0}`;
  show("during");
  link = connect({ token: viewer, stream: camera, onState, onMessage });
};

byId("play").onclick = () => {
  main.classList.add("watching");
  film.hidden = byId("leave").hidden = false;
  byId("play").hidden = true;
  film.focus();
  film.play().catch(() => {});
};

async function withdraw() {
  link?.stop({ leave: false });
  finish("You have withdrawn your consent, and your camera is off. You can close this page.");
  await ask("POST", `/join/${viewer}/withdraw`, {}).catch(() => problem("The server could not be told. Nothing is sent any more."));
}

byId("stop").onclick = withdraw;

byId("erase").onclick = async () => {
  try {
    await ask("DELETE", `/watch/viewers/${viewer}`);
  } catch (error) {
    return problem(error.message);
  }
  viewer = undefined;
  delete browser[screening];
  finish("Everything that was measured of you has been erased.");
};

byId("leave").onclick = leave;
byId("decline").onclick = () =>
  viewer ? withdraw() : finish("You have not agreed, and your camera was not used. You can close this page.");
byId("again").hidden = !browser[screening];
film.onended = () => (ending = setTimeout(leave, LAST_SECOND_MS));
film.onplay = film.onseeking = () => clearTimeout(ending);
film.ontimeupdate = () => film.src && (tab[viewer] = film.currentTime);
film.onerror = () => problem("The video could not be played. Check your connection and reload the page, or try another browser.");
reportPlayback(film, (message) => link?.send(message));

// Until now a press would have been lost.
byId("start").disabled = false;
