// Sends each chosen file to /uploads, and hands the ids to the page.
const choosers = new WeakMap();

const size = (bytes) =>
  bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${Math.ceil(bytes / 1e3)} kB`;

class Chooser {
  files = [];
  request = null;
  reported = null;

  constructor(root) {
    this.part = (selector) => root.querySelector(selector);
    const input = this.part("input");
    const zone = this.part(".zone");
    input.onchange = () => {
      this.sendAll([...input.files]);
      input.value = "";
    };
    zone.ondragover = (event) => {
      event.preventDefault();
      zone.classList.add("over");
    };
    zone.ondragleave = () => zone.classList.remove("over");
    zone.ondrop = (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      this.sendAll([...event.dataTransfer.files].slice(0, this.data.multiple ? undefined : 1));
    };
    this.part(".sending button").onclick = () => {
      this.request?.abort();
      input.focus();
    };
  }

  update(data, setStateValue) {
    Object.assign(this, { data, setStateValue });
    Object.assign(this.part("input"), { accept: data.accept, multiple: data.multiple });
    this.part("label").textContent = data.label;
    this.part("#hint").textContent =
      `or drop ${data.multiple ? "them" : "it"} here. Up to ${data.limitGb} GB. Temporary copies are removed after ${data.keepHours} hours.`;
    // The page's list counts only once the page has heard of our latest change.
    if (!this.request && (this.reported === null || this.reported === data.seen.join())) {
      this.files = data.files;
      this.reported = null;
    }
    this.list();
  }

  async sendAll(chosen) {
    const problem = this.part(".problem");
    problem.textContent = this.request ? "Wait for this upload to finish, or stop it." : "";
    if (this.request) return;
    for (const file of chosen) {
      try {
        const stored = await this.send(file);
        if (!stored) break;
        this.files = this.data.multiple ? [...this.files, stored] : [stored];
        this.list();
      } catch (error) {
        problem.textContent += `Could not upload ${file.name}. ${error.message}\n`;
      }
    }
    this.request = null;
    this.part(".sending").hidden = true;
    this.part("#status").textContent = "";
    this.report();
  }

  send(file) {
    return new Promise((resolve, reject) => {
      if (file.size > this.data.limitGb * 1e9) {
        throw new Error(`It is ${size(file.size)}, and the limit is ${this.data.limitGb} GB. Export a smaller copy.`);
      }
      const request = (this.request = new XMLHttpRequest());
      const bar = this.part("progress");
      bar.value = 0;
      this.part(".sending").hidden = false;
      this.part("#status").textContent = `Uploading ${file.name} (${size(file.size)})`;
      request.open("POST", "/uploads");
      request.responseType = "json";
      request.setRequestHeader("X-File-Name", encodeURIComponent(file.name));
      request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
      request.onabort = () => resolve(null);
      request.onerror = () => reject(new Error("The connection to the server was lost. Try again."));
      request.onload = () =>
        request.status === 201
          ? resolve(request.response)
          : reject(new Error(request.response?.detail ?? `The server answered ${request.status}. Reload the page and try again.`));
      request.send(file);
    });
  }

  remove(file) {
    fetch(`/uploads/${file.id}`, { method: "DELETE" });
    this.files = this.files.filter((other) => other.id !== file.id);
    this.part("input").focus();
    this.list();
    this.report();
  }

  report() {
    const ids = this.files.map((file) => file.id);
    this.reported = ids.join();
    this.setStateValue("ids", ids);
  }

  list() {
    const shown = this.files.map((file) => file.id).join();
    if (shown === this.shown) return; // Drawing it again would take the keyboard's focus away.
    this.shown = shown;
    this.part("ul").replaceChildren(
      ...this.files.map((file) => {
        const [row, name, button] = ["li", "span", "button"].map((tag) => document.createElement(tag));
        name.textContent = `✓ ${file.name} (${size(file.size_bytes)})`;
        Object.assign(button, { type: "button", textContent: "Remove", ariaLabel: `Remove ${file.name}` });
        button.onclick = () => this.remove(file);
        row.append(name, button);
        return row;
      }),
    );
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".upload");
  if (!choosers.has(root)) choosers.set(root, new Chooser(root));
  choosers.get(root).update(data, setStateValue);
}
