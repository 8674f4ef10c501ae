# "custody serve" in a container. See docs/guides/deploying.md.

# The full image has a compiler, for any SQLite driver that cannot fetch its binary.
FROM node:24-bookworm AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --pack-destination /tmp
WORKDIR /app
RUN npm init --yes && npm install --no-audit --no-fund /tmp/agent-custody-*.tgz pg@8

FROM node:24-bookworm-slim
COPY --from=build /app /app
RUN install -d -o node -g node -m 700 /data
ENV NODE_ENV=production \
    PATH=/app/node_modules/.bin:$PATH \
    CUSTODY_STORE=/data/store \
    XDG_STATE_HOME=/data/state \
    XDG_CACHE_HOME=/data/cache
# The user "node", by number, which is how Kubernetes can tell that it is not root.
USER 1000:1000
# A custody.yaml or a module of operations can be mounted here, where it finds the package.
WORKDIR /app
VOLUME /data
EXPOSE 7431
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7431/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["custody"]
CMD ["serve", "--bind", "0.0.0.0"]
