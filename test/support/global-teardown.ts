export default function tearDown() {
  (globalThis as any).sandbox.close();
}
