// The types of jsondrip.js.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Outcome =
  | "complete" | "no_json" | "invalid" | "malformed" | "truncated" | "filtered" | "refused" | "failed"
  | "stopped";

/** How the answer, or one document, ended. */
export interface Verdict {
  outcome: Outcome;
  /** Why it is not complete. Insert it as text. */
  message?: string;
  /** Where the cut or the fault is, if it is in a document. */
  path?: string;
}

/** What events say about a document. */
export interface DocFields extends Partial<Verdict> {
  /** The text or tool call that holds it. */
  part: number;
  /** How many documents of that part began before it. */
  index: number;
  choice?: number;
  /** Set if it is the arguments of a tool call. */
  tool?: { id: string; name: string };
  /** The path of its innermost open value. After a cut, that value stays open. */
  open?: string;
}

/** One JSON document. Paths are JSON Pointers, such as "/steps/0". */
export interface Doc extends DocFields {
  choice: number;
  /**
   * What has arrived. A value that you have read never changes. In the next one, the
   * parts that changed are new objects and the others are the same objects.
   */
  readonly value?: Json;
  get(path: string): Json | undefined;
  /** "open" is a string, array or object that the model has not ended. */
  state(path: string): "absent" | "open" | "closed";
}

export type Operation =
  | { op: "add" | "replace"; path: string; value: Json }
  | { op: "append"; path: string; value: string };

export type RelayEvent =
  | { type: "snapshot"; version: 1; restarts: number; documents: (DocFields & { value?: Json })[]; text?: string; reasoning?: string; prose?: string }
  | ({ type: "patch"; ops?: Operation[]; closed?: string[] } & DocFields)
  | { type: "withdraw"; part: number; index: number }
  | { type: "restart"; restarts: number }
  | { type: "text" | "reasoning" | "prose"; text: string }
  | { type: "withdraw_prose" }
  | { type: "heartbeat" }
  | ({ type: "verdict" } & Verdict);

/** A view at one moment. Neither it nor its documents change. */
export type ViewCopy = Readonly<Omit<View, "apply" | "copy">>;

/** All that the events have said so far. It and its documents are changed in place. */
export class View {
  /** In the order they appeared, bad ones included and withdrawn ones not. */
  documents: Doc[];
  /** The first choice's newest document. It is never a tool call. */
  get document(): Doc | undefined;
  /** The first choice's calls of the tools that the server names. */
  get calls(): Doc[];
  /** The assistant's words, if the server sends them. */
  prose: string;
  /** The answer as the model wrote it, if the server sends that. */
  text: string;
  /** The model's reasoning, if the server sends that. */
  reasoning: string;
  /** How many times a new attempt has replaced everything. */
  restarts: number;
  verdict?: Verdict;
  apply(event: RelayEvent): void;
  /** For a framework's state. Documents that no event has touched are those of the last copy. */
  copy(): ViewCopy;
}

/** How to ask for the events at a URL. */
export interface RequestOptions {
  /** Such as a bearer token. A function is called before each request, so it can renew one. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** Sends cookies to another origin too. The page's own origin always gets them. */
  withCredentials?: boolean;
}

/**
 * Reads the events at a URL, reconnecting as needed, or those in the Response of a
 * fetch. It calls onChange after each, and always ends with a verdict: "failed" if the
 * server refuses or the connection is lost for good. It rejects only if the signal
 * aborts, a function of yours throws, the URL or a header is not valid, or the events
 * are not of this module's version.
 */
export function watch(
  source: string | URL | Response,
  onChange?: (view: View, event: RelayEvent) => void,
  options?: RequestOptions & {
    signal?: AbortSignal;
    /** Called each time the connection is lost and is about to be tried again. */
    onReconnect?: () => void;
  },
): Promise<View & { verdict: Verdict }>;
