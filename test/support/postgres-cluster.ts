export { default, freePort, postgresBin, startCluster } from "./postgres-cluster.mjs";
