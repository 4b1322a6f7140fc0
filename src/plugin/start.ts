/** What the launcher loads. It runs `main.ts`, from compiled code if an earlier start left some in `.terraform`. */
import { join } from 'node:path';
import { dataDirectory } from '../tpu-api/state-identity';
import { CodeCache } from './code-cache';

const cache = new CodeCache(dataDirectory(process.cwd(), process.env));
process.on('exit', () => cache.save());
cache.require(join(__dirname, 'main.cjs'));
