// Streamlit calls this again with each new `data`. The video element stays, so playing is never interrupted.
const views = new WeakMap();
const TICKS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
const LANE_PX = 24;
const THUMBNAIL_PX = 44;

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".review");
  if (!views.has(root)) views.set(root, new View(root));
  views.get(root).update(data);
}

function clock(time_s) {
  const text = new Date(Math.floor(time_s) * 1000).toISOString().slice(11, 19);
  return text.replace(/^00:/, "").replace(/^0(?=\d)/, "");
}

function element(tag, style, text = "") {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  Object.assign(made.style, style);
  return made;
}

// Unbroken runs of [x, value, index]: what is unknown is drawn as a gap.
function runs(values, x) {
  const found = [[]];
  values.forEach((value, index) => (value === null ? found.push([]) : found.at(-1).push([x(index), value, index])));
  return found.filter((run) => run.length);
}

const trace = (points) => `M${points.map(([x, y]) => `${x.toFixed(2)} ${y.toFixed(1)}`).join("L")}h0`;
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

class View {
  zoom = 1;

  constructor(root) {
    this.$ = (selector) => root.querySelector(selector);
    const video = (this.video = this.$("video"));
    const seek = this.$("#seek");
    const timeAt = (event) => {
      const box = seek.getBoundingClientRect();
      return ((event.clientX - box.left) / box.width) * this.data.duration_s;
    };
    seek.onclick = (event) => this.seek(timeAt(event));
    seek.onpointermove = (event) => (event.buttons ? this.seek(timeAt(event)) : this.read(timeAt(event)));
    seek.onpointerleave = () => this.read(video.currentTime);
    seek.onkeydown = (event) => {
      const step_s = event.shiftKey ? this.data.frame_s : 1;
      const moves = { ArrowLeft: -step_s, ArrowRight: step_s, PageUp: 10, PageDown: -10, Home: -1e9, End: 1e9 };
      if (event.key === " ") video.paused ? video.play() : video.pause();
      else if (event.key in moves) this.seek(video.currentTime + moves[event.key]);
      else return;
      event.preventDefault();
    };
    this.$("#in").onclick = () => this.magnify(2);
    this.$("#out").onclick = () => this.magnify(0.5);
    video.ontimeupdate = video.onseeking = () => this.follow();
    video.onplay = () => this.everyFrame();
    new ResizeObserver(() => this.data && this.draw()).observe(this.$("#axis"));
  }

  update(data) {
    const earlier = this.data;
    this.data = data;
    if (data.video !== earlier?.video) this.video.src = data.video;
    if (data.seek && data.seek.asked_at !== earlier?.seek?.asked_at) this.seekFrame(data.seek.to_s);
    if (JSON.stringify(data) !== JSON.stringify(earlier)) this.draw();
  }

  seek(time_s) {
    this.video.currentTime = Math.min(Math.max(time_s, 0), this.data.duration_s);
  }

  // A browser may show the frame before, if it is sent exactly to a frame's start.
  seekFrame(start_s) {
    this.seek(start_s + this.data.frame_s / 4);
  }

  magnify(factor) {
    this.zoom *= factor;
    this.$("#axis").style.width = `${100 * this.zoom}%`;
    this.draw();
  }

  everyFrame() {
    const { video, data } = this;
    if (video.paused) return;
    const cut = (mark) => mark.kind === "trim" && mark.decision === "accepted";
    const inside = data.marks.find((m) => cut(m) && m.start_s <= video.currentTime && video.currentTime < m.end_s);
    if (inside && this.$("#skip").checked) this.seekFrame(inside.end_s);
    requestAnimationFrame(() => this.everyFrame());
  }

  follow(scroll = true) {
    const time_s = this.video.currentTime;
    const share = time_s / this.data.duration_s;
    this.$("#playhead").style.left = `${100 * share}%`;
    this.$("#now").textContent = `${clock(time_s)} (${time_s.toFixed(2)} s) of ${clock(this.data.duration_s)}`;
    Object.assign(this.$("#seek"), { ariaValueNow: time_s.toFixed(1), ariaValueMax: this.data.duration_s });
    const frame = this.$("#scroll");
    const x = share * frame.scrollWidth - frame.scrollLeft;
    if (scroll && (x < 0 || x > frame.clientWidth)) frame.scrollLeft += x - frame.clientWidth / 3;
    this.$("#seek").ariaValueText = this.read(time_s);
  }

  read(time_s) {
    const { curve } = this.data;
    const at = Math.max(0, Math.min(Math.floor(time_s / curve.step_s), curve.mean.length - 1));
    const parts = [];
    if (curve.mean[at] !== null) {
      const margin = curve.margin[at] === null ? "" : ` ± ${curve.margin[at].toFixed(2)}`;
      parts.push(`${signed(curve.mean[at])}${margin}`, `${Math.round(curve.viewers[at])} seen`);
    }
    const counts = { replays: "replayed", absent: "out of view", left: "had left" };
    for (const [name, words] of Object.entries(counts)) {
      if (curve[name][at] >= 0.5) parts.push(`${Math.round(curve[name][at])} ${words}`);
    }
    const reading = parts.length ? `At ${clock(time_s)}: ${parts.join(" · ")}` : "";
    this.$("#reading").textContent = reading;
    return reading || clock(time_s);
  }

  draw() {
    const width = this.$("#axis").clientWidth;
    const { duration_s } = this.data;
    if (!width) return;
    this.$("#out").disabled = this.zoom === 1;
    this.$("#in").disabled = width / duration_s > 40;
    const step_s = TICKS_S.find((step) => (step / duration_s) * width > 60);
    const ticks = Array.from({ length: Math.ceil((duration_s * (1 - 35 / width)) / step_s) }, (_, n) => n * step_s);
    this.$("#ticks").replaceChildren(...ticks.map((s) => element("span", { left: `${(100 * s) / duration_s}%` }, clock(s))));
    this.drawThumbnails(width);
    this.drawCurves();
    this.drawMarks(width);
    this.follow(width !== this.width);
    this.width = width;
  }

  drawThumbnails(width) {
    const { strip, thumbnails, aspect } = this.data;
    const count = Math.max(1, Math.round(width / (THUMBNAIL_PX * Math.min(aspect, 1))));
    const row = this.$("#thumbnails");
    if (width === this.width) return;
    // Each cell shows the middle of its picture, so that more moments fit.
    const [cellPx, picturePx] = [width / count, Math.max(width / count, THUMBNAIL_PX * aspect)];
    const cell = (_, n) =>
      element("div", {
        backgroundImage: `url("${strip}")`,
        backgroundSize: `${picturePx * thumbnails}px 100%`,
        backgroundPositionX: `${cellPx / 2 - picturePx * (Math.floor(((n + 0.5) / count) * thumbnails) + 0.5)}px`,
      });
    row.replaceChildren(...Array.from({ length: count }, cell));
  }

  drawCurves() {
    const { curve, retention, duration_s, audience } = this.data;
    const set = (selector, parts) => this.$(selector).setAttribute("d", parts.join(""));
    const x = (index) => (1000 * (index + 0.5) * curve.step_s) / duration_s;
    const most = Math.max(...curve.viewers);
    this.$("#scores").hidden = !most && Boolean(retention);
    this.$("#counts").hidden = !most;
    this.$("#retention").hidden = !retention;

    const reach = Math.max(0.1, Math.ceil(12 * Math.max(...curve.mean.map(Math.abs))) / 10);
    const y = (value) => 50 - (50 * value) / reach;
    const edge = (run, side) => run.map(([at, margin, index]) => [at, y(curve.mean[index] + side * margin)]);
    set("#scores .line", runs(curve.mean, x).map((run) => trace(run.map(([at, value]) => [at, y(value)]))));
    set("#scores .band", runs(curve.margin, x).map((run) => trace([...edge(run, 1), ...edge(run, -1).reverse()])));
    this.$("#scores .title").textContent = most
      ? "Engagement against each viewer’s own level, with its 95% interval"
      : "The audience curve appears here as people watch.";
    this.$("#scores .top").textContent = signed(reach);
    this.$("#scores .bottom").textContent = signed(-reach);

    const height = (count) => 100 - (55 * count) / (most || 1);
    const replays = runs(curve.replays.map((count) => count || null), x);
    const steps = curve.viewers.flatMap((count, n) => [-0.5, 0.5].map((side) => [x(n + side), height(count)]));
    set("#counts .area", [trace([[0, 100], ...steps, [1000, 100]])]);
    set("#counts .replays", replays.map((run) => trace(run.map(([at, count]) => [at, height(count)]))));
    this.$("#counts .title").textContent = `Seen each second, of ${audience}${replays.length ? " (dashes: replays)" : ""}`;

    if (!retention) return;
    const top = Math.ceil(Math.max(...retention.watching) / 20) * 20;
    set("#retention .line", [trace(retention.position.map((at, n) => [10 * at, 100 - (85 * retention.watching[n]) / top]))]);
    this.$("#retention .top").textContent = `up to ${Math.round(Math.max(...retention.watching))}%`;
  }

  drawMarks(width) {
    const { marks, duration_s } = this.data;
    const drawn = JSON.stringify([marks, width]);
    if (drawn === this.drawnMarks) return; // Replacing a button would take the keyboard's focus from it.
    this.drawnMarks = drawn;
    const lanes = [];
    const buttons = marks.map((mark) => {
      const [left, right] = [mark.start_s, mark.end_s].map((time_s) => (width * time_s) / duration_s);
      const label = `${mark.decision === "accepted" ? "✓ " : ""}${mark.name}`;
      const labelWidth = 7 * label.length + 6;
      const late = left + labelWidth > width;
      const span = late ? [Math.min(left, right - labelWidth), right] : [left, Math.max(right, left + labelWidth)];
      let lane = lanes.findIndex((spans) => spans.every(([from, to]) => to <= span[0] || span[1] <= from));
      if (lane < 0) lane = lanes.push([]) - 1;
      lanes[lane].push(span);
      const button = element("button", { left: `${left}px`, width: `${right - left}px`, top: `${lane * LANE_PX}px` });
      button.append(element("i", {}), element("span", {}, label));
      button.className = `${mark.kind} ${mark.decision} ${late ? "late" : ""}`;
      button.ariaLabel = `Go to ${mark.name} at ${clock(mark.start_s)}${mark.decision === "open" ? "" : `, ${mark.decision}`}`;
      button.onclick = () => this.seekFrame(mark.start_s);
      return button;
    });
    this.$("#marks").style.height = `${lanes.length * LANE_PX}px`;
    this.$("#marks").replaceChildren(...buttons);
  }
}
