/** Synthesizes the examples that the arguments name, or else all of them. */
import { App } from 'cdktf';
import { EXAMPLES } from './index';

const wanted = process.argv.slice(2);
const app = new App();
for (const [name, Example] of Object.entries(EXAMPLES)) {
  if (wanted.length === 0 || wanted.includes(name)) new Example(app, name);
}
app.synth();
