// A job's log, as it is written.
import { path, request, save } from "../../core/api.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../../core/view.js";
import { Button, Card } from "../../parts/basics.js";
import { t } from "../../text/translate.js";

/** So many characters from the end are shown. The download has them all. */
const SHOWN = 200_000;
const PAUSE = 500;
/** Colours and cursor moves, and each line that a carriage return has written over. */
const TERMINAL_NOISE = /\x1b\[[0-9;?]*[A-Za-z]|(?<![^\n])[^\n]*\r(?=[^\n])/g;

/**
 * @param {string} id
 * @param {boolean} ended reading starts again when a job is retried
 */
function useLog(id, ended) {
  const log = useRef({ parts: /** @type {ArrayBuffer[]} */ ([]), size: 0, decoder: new TextDecoder() }).current;
  const [text, setText] = useState("");
  useEffect(() => {
    const reading = new AbortController();
    let timer = 0;
    async function read() {
      let pause = PAUSE;
      try {
        const response = await request(path`/jobs/${id}/log?offset=${String(log.size)}`, { signal: reading.signal });
        const part = await response.arrayBuffer();
        if (reading.signal.aborted) return;
        if (part.byteLength) {
          const more = log.decoder.decode(part, { stream: true });
          log.parts.push(part);
          log.size += part.byteLength;
          setText((last) => (last + more).slice(-SHOWN));
          if (part.byteLength > SHOWN) pause = 0;
        }
        if (response.headers.get("Ecluse-Log-Complete") === "true") return;
      } catch {
        // The shell says when the server is away; the log carries on when it is back.
      }
      if (!reading.signal.aborted) timer = setTimeout(read, pause);
    }
    read();
    return () => {
      reading.abort();
      clearTimeout(timer);
    };
  }, [id, ended]);
  return { text, whole: () => new Blob(log.parts) };
}

/** @param {{id: string, ended: boolean}} props */
export function Log({ id, ended }) {
  const { text, whole } = useLog(id, ended);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const atEnd = useRef(true);
  useLayoutEffect(() => void (atEnd.current && box.current?.scrollTo(0, box.current.scrollHeight)), [text]);
  /** @param {{currentTarget: HTMLElement}} event */
  const track = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => (atEnd.current = scrollHeight - scrollTop - clientHeight < 24);

  return html`
    <${Card} title=${t("Log")} aside=${text && html`
      ${text.length === SHOWN && html`<span class="muted">${t("Only the end is shown.")}</span>`}
      <${Button} kind="quiet" icon="download" onClick=${() => save(`${id}.log`, whole())}>${t("Download")}<//>`}>
      ${text
        ? html`<pre class="code log" ref=${box} tabindex="0" onScroll=${track}>${text.replace(TERMINAL_NOISE, "")}</pre>`
        : html`<p class="muted padded">${ended ? t("This job printed nothing.") : t("Nothing has been printed yet.")}</p>`}
    <//>`;
}
