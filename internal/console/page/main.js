// Starts the console, and ties the socket and the followed work to the session.
import { App } from "./app.js";
import { resumeFollowing, stopFollowing } from "./core/following.js";
import { resumeSession, session } from "./core/session.js";
import { connect, disconnect } from "./core/socket.js";
import { html, render } from "./core/view.js";

session.listen(({ status }) => {
  disconnect();
  if (status === "in") connect();
  if (status === "out") stopFollowing();
});

resumeFollowing();
resumeSession();
render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("console")));
