/** Signs in with the secret that follows `#` in a link, and takes it out of the address bar. */

function signIn() {
  const form = /** @type {HTMLFormElement} */ (document.getElementById("signin"));
  const secret = location.hash.slice(1);
  if (!secret) return;
  history.replaceState(null, "", location.pathname + location.search);
  /** @type {HTMLInputElement} */ (form.elements.namedItem("link")).value = secret;
  form.submit();
}

signIn();
addEventListener("hashchange", signIn);

export {};
