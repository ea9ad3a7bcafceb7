// Has the browser use or make a passkey for a button with `data-passkey`, and then sends the button's form.

/** @returns {Promise<Credential | null>} */
async function ceremony() {
  const response = await fetch("/api/passkey-options", { method: "POST", body: new URLSearchParams() });
  const options = JSON.parse(await response.json());
  return "user" in options
    ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) })
    : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) });
}

addEventListener("click", async (event) => {
  const form = /** @type {Element} */ (event.target).closest("button[data-passkey]")?.closest("form");
  if (!form || event.defaultPrevented) return;
  event.preventDefault();
  // If the person cancels, or the step has ended, the form goes without an answer and the server says what to do.
  const answer = await ceremony().then(JSON.stringify, () => "");
  /** @type {HTMLInputElement} */ (form.elements.namedItem("answer")).value = answer;
  form.requestSubmit();
});
