// A participant's page shows one of three sections, and at most one problem.

export const byId = (id) => document.getElementById(id);

export function show(section) {
  for (const id of ["before", "during", "after"]) byId(id).hidden = id !== section;
  byId(section).querySelector("h1").focus();
}

export function problem(text) {
  byId("problem").hidden = !text;
  byId("problem").textContent = text ?? "";
}
