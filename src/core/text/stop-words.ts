/** English function words, less those that are also names, months or answers: "may", "will", "can", "us", "it", "no". */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those
  i me my mine myself we our ours ourselves you your yours yourself he him his himself she her hers herself
  its itself they them their theirs themselves
  am is are was were be been being do does did doing have has had having would could should shall might
  what which who whom whose when where why how there here
  and or but if so as than then because while also just very too any some such
  of to in on at by for with from into onto about`.split(/\s+/),
);

/** Russian and Arabic function words. No other language shares their scripts' spellings, so they need no context. */
export const STOP_WORDS_BY_SCRIPT: ReadonlySet<string> = new Set(
  `и в во на с со к у о об из за по от до для а но или что как где когда кто это я ты он она мы вы они меня мне
  тебя его ее их бы же ли был была было были есть
  في من على إلى عن مع أن إن أو و هو هي أنا أنت نحن هم هذا هذه ذلك التي الذي ما ماذا هل كان`.split(/\s+/),
);

/** Han characters that mostly do grammar's work, and so show that a run is a sentence and not a name. */
export const HAN_FUNCTION_WORDS: ReadonlySet<string> = new Set(
  "的了吗嗎呢吧是在有我你您他她它们們什么麼哪谁誰怎这這那个個和私何",
);
