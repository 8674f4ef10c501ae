interface Named {
  user?: string;
  parent?: string | { user?: string | null };
}

/** A sub-agent is told of its caller's user, so unless it names another, it serves them and what it saves is theirs. */
export function withServedUser<Options extends Named>(options: Options): Options {
  const inherited = typeof options.parent === "object" ? options.parent?.user : undefined;
  return options.user === undefined && inherited ? { ...options, user: inherited } : options;
}
