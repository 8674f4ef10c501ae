// A server lists the calls of /v1/operations only if it has loaded a module of them.
export default { operations: [] };
