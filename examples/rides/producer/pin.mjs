// Pins the messages to the release whose tag is given.
import { readFileSync, writeFileSync } from 'node:fs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const [repository] = manifest.dependencies['@rides/protos'].split('#');
manifest.dependencies['@rides/protos'] = `${repository}#${process.argv[2]}`;
writeFileSync('package.json', `${JSON.stringify(manifest, null, 2)}\n`);
