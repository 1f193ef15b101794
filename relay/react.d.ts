// The types of react.js.

import type { Json, RequestOptions, Verdict, ViewCopy } from "./jsondrip.js";

/**
 * A T that may still be arriving. Any member may be missing, and any string may be
 * half written, so an enum is a plain string. Nothing checks it in the page.
 */
export type Growing<T> =
  T extends string ? string
  : T extends readonly (infer Item)[] ? readonly Growing<Item>[]
  : T extends object ? { readonly [Key in keyof T]?: Growing<T[Key]> }
  : T;

export interface Relay<Value> extends ViewCopy {
  /** The value of `document`. The parts that did not change keep their identity. */
  readonly value: Value | undefined;
  /** An answer has been asked for, and has no verdict yet. */
  readonly running: boolean;
  /**
   * Fetches a new answer from relay.Serve, by POST unless init says otherwise. The old
   * answer is aborted and cleared at once. It never rejects: a failure is a verdict.
   */
  start(url: string | URL, init?: Omit<RequestInit, "signal">): Promise<ViewCopy & { verdict: Verdict }>;
  /**
   * Closes the connection, with the outcome "stopped". Unmounting does so too. That
   * cancels the model under relay.Serve. A hub's generation goes on until Hub.Stop.
   */
  abort(): void;
}

/**
 * Renders a component again as an answer grows. With a URL, it follows that generation
 * of a hub and reconnects as needed. Without one, it waits for `start`.
 *
 * Each request has the headers of the latest render, and new headers restart nothing.
 * `start` sends them too, unless its init has a header of the same name.
 */
export function useRelay<T = never>(
  url?: string | URL | null,
  options?: RequestOptions,
): Relay<[T] extends [never] ? Json : Growing<T>>;
