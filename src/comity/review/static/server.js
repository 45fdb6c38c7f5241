// Talks to the server, which answers with HTML that it has escaped.

/** Resolves to {ok, page, problem}, and never rejects. Posts `fields` if they are given. */
export async function ask(address, fields) {
  try {
    const response = await fetch(address, {
      method: fields ? "POST" : "GET",
      body: fields && new URLSearchParams(fields),
      headers: { "X-Comity-Script": "1" },
      signal: AbortSignal.timeout(20000),
    });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const problem = page.querySelector("#problem")?.textContent || document.body.dataset.offline;
    return { ok: response.ok, page, problem };
  } catch {
    return { ok: false, page: document.createElement("div"), problem: document.body.dataset.offline };
  }
}
