// Preloaded into github-label-sync, whose --endpoint takes no protocol and no port.
const octonode = require('node:module').createRequire(process.argv[1])('octonode');

const { protocol, hostname, port } = new URL(process.env.LABELS_URL);
const { client } = octonode;
octonode.client = (token) => client(token, { protocol, hostname, port });
