// The participant's own link, and the clinician's shared tab.

import { drawFaces } from "./faces.js";
import { byId, problem, show } from "./sections.js";
import { CAMERA, cameraProblem, connect } from "./whip.js";

const { token, way, version, hears, given } = document.querySelector("main").dataset;
const sharing = way === "tab", withSound = hears === "1";

const SCREEN = { width: { max: 1280 }, height: { max: 720 }, frameRate: { ideal: 15, max: 15 } };
const SCREEN_BITS_PER_S = 900_000;
// Gain control would hide how loudly someone speaks.
const MICROPHONE = { autoGainControl: false, channelCount: 1 };
const NEXT_WAY =
  " Open this link on your phone instead, or tell your clinician: they can share the call’s window from their side.";
const SIGNS = {
  connecting: "Connecting…",
  choosing: "Not measuring yet",
  measuring: "Measuring",
  paused: "Paused: nothing is measured",
  reconnecting: "Connection lost. Reconnecting…",
};
const ENDINGS = {
  ended: "The session has ended. You can close this page.",
  replaced: "This link was opened somewhere else, and measuring goes on there.",
};

let link, tracks = [], agreed = given === "1";

function finish(why) {
  for (const track of tracks) track.stop();
  document.title = "Stopped · engagecut";
  byId("why").textContent = why;
  problem();
  show("after");
}

async function post(action, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`/join/${token}/${action}`, { method: "POST", headers, body: JSON.stringify(body), keepalive: true })
    .catch(() => Promise.reject(new Error("The server cannot be reached. Check your connection, and try again.")));
  if (!response.ok) throw new Error((await response.json()).detail);
}

// Without a microphone the face can still be measured.
async function microphone() {
  if (!withSound) return [];
  return navigator.mediaDevices.getUserMedia({ audio: MICROPHONE }).then((got) => got.getAudioTracks(), () => []);
}

async function camera() {
  await post("consent", { version });
  agreed = true;
  const ask = async (audio) => (await navigator.mediaDevices.getUserMedia({ video: CAMERA, audio })).getTracks();
  try {
    return await (withSound ? ask(MICROPHONE).catch(() => ask(false)) : ask(false));
  } catch (error) {
    throw new Error(cameraProblem(error) + (["NotReadableError", "AbortError"].includes(error.name) ? NEXT_WAY : ""));
  }
}

async function sharedTab() {
  if (!navigator.mediaDevices?.getDisplayMedia) throw new Error("This browser cannot share a tab. Use Chrome or Edge on a computer.");
  const audio = withSound && { autoGainControl: false, echoCancellation: false, noiseSuppression: false };
  const shared = await navigator.mediaDevices
    .getDisplayMedia({ video: SCREEN, audio, selfBrowserSurface: "exclude", systemAudio: "include" })
    .catch(() => Promise.reject(new Error("Nothing was shared. Try again, and choose your call’s tab or window.")));
  shared.getVideoTracks()[0].contentHint = "motion";
  byId("sound").hidden = !withSound || shared.getAudioTracks().length > 0;
  return [...shared.getVideoTracks(), ...shared.getAudioTracks(), ...(await microphone())];
}

function onState(state, why) {
  if (!(state in SIGNS)) return finish(ENDINGS[state] ?? why);
  byId("sign").dataset.state = state;
  byId("sign").textContent = SIGNS[state];
  document.title = `${state === "measuring" ? "● " : ""}${SIGNS[state]} · engagecut`;
  if (state !== "measuring") onMessage({ faces: [], idle: true });
  problem(why);
}

function onMessage({ state, faces, followed, hint, idle = state === "paused" }) {
  const choice = !idle && (sharing || faces.length > 1 || !followed);
  drawFaces(byId("faces"), choice ? faces : [], followed, (face) => link.send({ follow: face }));
  if (sharing) hint = followed ? "Following the face in the solid frame." : faces.length ? "Select the participant’s face." : "No face is showing.";
  const text = idle ? "" : hint ?? "You are well framed.";
  if (byId("hint").textContent !== text) byId("hint").textContent = text;
}

// The tab or the camera has gone. The session stays open, so it can be started again.
function startAgain(why) {
  link.stop();
  for (const track of tracks) track.stop();
  show("before");
  problem(why);
}

byId("start").onclick = async () => {
  byId("start").disabled = true;
  problem();
  try {
    tracks = await (sharing ? sharedTab() : camera());
  } catch (error) {
    return problem(error.message);
  } finally {
    byId("start").disabled = false;
  }
  const picture = tracks.find((track) => track.kind === "video");
  picture.onended = () => startAgain(sharing ? "Sharing has stopped." : "The camera has stopped. Start again to go on.");
  document.querySelector("video").srcObject = new MediaStream([picture]);
  show("during");
  link = connect({ token, stream: tracks, onState, onMessage, bitsPerS: sharing ? SCREEN_BITS_PER_S : undefined });
};

async function withdraw() {
  link?.stop({ leave: false });
  finish("You have withdrawn your consent, and your camera is off. You can close this page.");
  await post("withdraw", {}).catch(() => problem("The server could not be told. Nothing is sent any more; please tell your clinician."));
}

byId("stop").onclick = () => (sharing ? startAgain() : withdraw());
byId("decline")?.addEventListener("click", () =>
  agreed ? withdraw() : finish("You have not agreed, and your camera was not used. You can close this page."),
);
addEventListener("pagehide", () => link && startAgain());

// Until now a press would have been lost.
byId("start").disabled = false;
