export type Parameter = string | number | null | readonly string[] | readonly number[];

/**
 * SQL that both databases accept. `#name` is one of our tables, and `IN ${array}` tests against a list.
 * Values are always parameters.
 */
export class Query {
  readonly text: string;
  readonly parameters: readonly Parameter[];

  constructor(text: string, parameters: readonly Parameter[] = []) {
    this.text = text;
    this.parameters = parameters;
  }
}

export function sql(parts: TemplateStringsArray, ...values: (Parameter | Query)[]): Query {
  let text = parts[0] as string;
  const parameters: Parameter[] = [];
  values.forEach((value, i) => {
    if (value instanceof Query) {
      text += value.text;
      parameters.push(...value.parameters);
    } else {
      text += Array.isArray(value) ? "?[]" : "?";
      parameters.push(value);
    }
    text += parts[i + 1];
  });
  return new Query(text, parameters);
}

/** SQLite refuses an expression over 1,000 deep, and a flat chain is as deep as it is long. */
function balanced(terms: readonly string[], operator: string): string {
  if (terms.length <= 8) return `(${terms.join(` ${operator} `)})`;
  const half = terms.length >> 1;
  return `(${balanced(terms.slice(0, half), operator)} ${operator} ${balanced(terms.slice(half), operator)})`;
}

function join(conditions: readonly (Query | false | undefined)[], operator: string, empty: string): Query {
  const given = conditions.filter((each) => each instanceof Query);
  if (given.length === 0) return new Query(empty);
  const terms = given.map((each) => `(${each.text})`);
  return new Query(
    balanced(terms, operator),
    given.flatMap((each) => each.parameters),
  );
}

export const allOf = (...conditions: (Query | false | undefined)[]): Query => join(conditions, "AND", "1 = 1");
export const anyOf = (...conditions: (Query | false | undefined)[]): Query => join(conditions, "OR", "1 = 0");

/** A column that equals the value, or no condition when there is no value. */
export const equals = (column: Query, value: string | number | undefined): Query | undefined =>
  value === undefined ? undefined : sql`${column} = ${value}`;

/**
 * `EXISTS`, as one look-up for each row. Without the offset PostgreSQL also plans a join or a hash table for each such
 * test, which takes longer than running the query.
 */
export const exists = (select: Query): Query => sql`EXISTS (${select} LIMIT 1 OFFSET 0)`;

/**
 * A condition for a walk along an index that ends at a limit. Told what it tests, PostgreSQL would expect few rows to
 * meet it, and so test and sort them all.
 */
export const usuallyTrue = (condition: Query): Query => sql`(CASE WHEN ${condition} THEN 1 END) IS NOT NULL`;

/** Given a bare parameter as the limit, SQLite compiles the statement again at each run. */
export const limitTo = (rows: number): Query => sql`LIMIT CAST(${rows} AS BIGINT)`;

/** A scope column that is one of these scopes or lies below one. `undefined` admits every scope. */
export function underScopes(column: Query, scopes: readonly string[] | undefined): Query {
  if (!scopes) return allOf();
  // "0" is the character after "/", so the range holds exactly the paths below.
  return anyOf(
    ...scopes.map((scope) => sql`${column} = ${scope} OR (${column} > ${`${scope}/`} AND ${column} < ${`${scope}0`})`),
  );
}
