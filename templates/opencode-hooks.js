// Written by `memkit setup opencode`. It passes OpenCode's events to `memkit hook opencode`.
// Without memkit, it does nothing.
import { execFile } from "node:child_process";

export const Memkit = async ({ client, directory }) => {
  const hook = (event, session, details) =>
    new Promise((resolve) => {
      const options = { timeout: 10000, windowsHide: true };
      const child = execFile("memkit", ["hook", "opencode", event], options, (_, out) => resolve(out));
      const payload = { session_id: session, cwd: directory, ...details };
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
    })
      .then(JSON.parse)
      .catch(() => ({}));

  // The system prompt is built anew for each request, so each session keeps its greeting.
  const greetings = new Map();
  const greeting = (session) => {
    if (!greetings.has(session)) greetings.set(session, hook("start", session));
    return greetings.get(session);
  };
  const cutShort = new Set();

  const remind = async (id) => {
    const is_cut_short = cutShort.has(id);
    if ((await client.session.get({ path: { id } })).data?.parentID) return;
    const { remind: text } = await hook("stop", id, { is_cut_short });
    if (text) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text }] } });
  };

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const { context } = sessionID ? await greeting(sessionID) : {};
      if (context) system.push(context);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      cutShort.delete(sessionID);
      await greeting(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { context: text } = await hook("prompt", sessionID, { prompt });
      if (!text) return;
      const id = `${parts.at(-1).id}m`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { deny } = await hook("before", sessionID, { tool_name: tool, tool_input: args });
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const { context } = await hook("after", sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: tool === "bash" ? result.output : "",
        has_failed: Boolean(result.metadata?.exit),
      });
      if (context) result.output += `\n\n${context}`;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.error") cutShort.add(id);
      if (type === "session.compacted") greetings.set(id, hook("compact", id));
      if (type === "session.idle") await remind(id).catch(() => {});
    },
  };
};
