/** Packs the Python that runs on a run's hosts. */
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipOf } from '../../src/runs/code/archive';
import { ROOT } from './root';

const SOURCE = join(ROOT, 'src/agent');
const LOADER = 'loader.py';

export function writeAgent(folder: string): void {
  const modules = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.py') && file !== LOADER)
    .sort()
    .map((file) => ({
      path: `agent/${file.replaceAll('\\', '/')}`,
      content: readFileSync(join(SOURCE, file)),
    }));
  const start = { path: '__main__.py', content: Buffer.from('from agent.main import main\n\nmain()\n') };
  writeFileSync(join(folder, 'agent.pyz'), zipOf([start, ...modules]));
  copyFileSync(join(SOURCE, LOADER), join(folder, LOADER));
}
