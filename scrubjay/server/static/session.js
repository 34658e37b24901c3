// Signing in, and a connection that is lost.
import { request } from "./api.js";
import { $, onSubmit } from "./dom.js";
import { watch } from "./store.js";

export const signIn = (token) => request("session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });

watch(["connection"], ({ connection }) => {
  $("lost").hidden = connection !== "lost";
  if (connection === "refused" && !$("signing-in").open) $("signing-in").showModal();
});
$("signing-in").oncancel = (event) => event.preventDefault();
onSubmit($("token"), (form) =>
  signIn(decodeURIComponent(form.token.value.trim().split("token=").pop())).then(
    () => location.reload(),
    () => ($("token-error").textContent = "That is not this server's token. It changes at each start, unless you set one."),
  ),
);
