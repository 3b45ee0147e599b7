/** Puts the secret that follows `#` in a join link into the form. Only the visitor sends it: scanners run scripts too. */

function fillIn() {
  const secret = location.hash.slice(1);
  if (!secret) return;
  /** @type {HTMLInputElement} */ (document.getElementById("link")).value = secret;
  /** @type {HTMLElement} */ (document.getElementById("pasted")).hidden = true;
}

fillIn();
addEventListener("hashchange", fillIn);

export {};
