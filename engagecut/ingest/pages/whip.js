// Sends a MediaStream to this server by WHIP, and reconnects by itself until it is stopped.

// Enough for faces and blinks. More only costs the participant's uplink and the server's time.
export const CAMERA = { width: { ideal: 480 }, height: { ideal: 360 }, frameRate: { ideal: 15, max: 15 }, facingMode: "user" };
const CAMERA_BITS_PER_S = 250_000;

const CONNECT_TIMEOUT_MS = 12_000;
const SILENCE_MS = 4_000; // The server speaks twice a second.
const LONGEST_WAIT_MS = 3_000;

const NO_PATH =
  "The server answers, but video cannot reach it. A firewall or VPN is probably blocking WebRTC (UDP). " +
  "Try another network, or ask the person who sent the link to set up a TURN server. This page keeps trying.";
const NO_SERVER = "The server cannot be reached. Check your connection. This page keeps trying.";

// Says why getUserMedia failed, and what to do next.
export function cameraProblem(error) {
  if (!window.isSecureContext) return "Browsers allow the camera only on https:// addresses. Ask for a link that begins so.";
  return {
    NotAllowedError: "The camera was not allowed. Allow it with the icon in the address bar, then try again.",
    NotFoundError: "No camera was found. Connect one, or open this link on your phone.",
    NotReadableError: "Another program holds the camera, probably your call.",
    AbortError: "Another program holds the camera, probably your call.",
  }[error.name] ?? `The camera could not start (${error.name}). Try another browser.`;
}

// onState(state, problem): "connecting", "choosing", "measuring", "paused" and "reconnecting" pass;
// "ended", "replaced" and "refused" are final. `problem` is a sentence, or undefined.
// onMessage gets {state, faces, followed, hint} twice a second.
export function connect({ token, stream, onState, onMessage = () => {}, bitsPerS = CAMERA_BITS_PER_S }) {
  const authorization = { Authorization: `Bearer ${token}` };
  let peer, channel, location, stopped = false, failures = 0, everConnected = false, shown;

  function report(state, problem) {
    if (shown !== `${state} ${problem}`) onState(state, problem);
    shown = `${state} ${problem}`;
  }

  function finish(state, problem) {
    stopped = true;
    peer?.close();
    report(state, problem);
  }

  async function ask(options) {
    const response = await fetch("/whip", { ...options, signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    if (response.ok) return response;
    const detail = await response.json().then((body) => body.detail, () => NO_SERVER);
    if (response.status < 500) finish(response.status === 410 ? "ended" : "refused", detail);
    throw new Error(detail, { cause: "server" });
  }

  async function negotiate() {
    const links = (await ask({ method: "OPTIONS", headers: authorization })).headers.get("Link") ?? "";
    const iceServers = [...links.matchAll(/<(.+?)>; rel="ice-server"; username="(.+?)"; credential="(.+?)"/g)]
      .map(([, urls, username, credential]) => ({ urls, username, credential }));
    if (stopped) return;
    peer = new RTCPeerConnection({ iceServers, bundlePolicy: "max-bundle" });
    // A stream's own order of tracks is arbitrary, and the server tells the two voices apart by theirs.
    for (const track of Array.isArray(stream) ? stream : stream.getTracks()) {
      const encoding = { maxBitrate: track.kind === "video" ? bitsPerS : 24_000 };
      const { sender } = peer.addTransceiver(track, { direction: "sendonly", sendEncodings: [encoding] });
      if (track.kind === "video") {
        sender.setParameters({ ...sender.getParameters(), degradationPreference: "maintain-framerate" }).catch(() => {});
      }
    }
    channel = peer.createDataChannel("control");
    await peer.setLocalDescription();
    // The server answers whichever address reaches it, so the offer need not wait for candidates.
    const headers = { ...authorization, "Content-Type": "application/sdp" };
    const response = await ask({ method: "POST", headers, body: peer.localDescription.sdp });
    location = response.headers.get("Location");
    await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
  }

  // Resolves when the connection is lost, with whether it ever worked.
  function listen() {
    return new Promise((resolve) => {
      let worked = false, timer = setTimeout(() => resolve(false), CONNECT_TIMEOUT_MS);
      channel.onclose = () => resolve(worked);
      peer.onconnectionstatechange = ({ target }) => target.connectionState === "failed" && resolve(worked);
      channel.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        worked = everConnected = true;
        clearTimeout(timer);
        timer = setTimeout(() => resolve(true), SILENCE_MS);
        if (message.state === "ended" || message.state === "replaced") return finish(message.state);
        report(message.state);
        onMessage(message);
      };
    });
  }

  async function run() {
    if (!window.RTCPeerConnection) return finish("refused", "This browser has WebRTC switched off. Try another browser.");
    report("connecting");
    while (!stopped) {
      let problem;
      try {
        await negotiate();
        if (await listen()) failures = 0;
        else problem = NO_PATH;
      } catch (error) {
        problem = error.cause === "server" ? error.message : NO_SERVER;
      }
      peer?.close();
      if (stopped) return;
      report(everConnected ? "reconnecting" : "connecting", problem);
      await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS)));
    }
  }

  run();
  return {
    send(message) {
      if (channel?.readyState === "open") channel.send(JSON.stringify(message));
    },
    // `leave: false` when the caller ends the session by another request.
    stop({ leave = true } = {}) {
      if (stopped) return;
      stopped = true;
      peer?.close();
      if (leave && location) fetch(location, { method: "DELETE", headers: authorization, keepalive: true }).catch(() => {});
    },
  };
}
