/** `node bench/synth.js KIND COUNT OUTDIR`: one whole synth, which prints its peak memory. */
const { App, TerraformStack } = require('cdktf');
const { GoogleProvider } = require('@cdktf/provider-google/lib/provider');

const [kind, count, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new TerraformStack(app, 'bench');
new GoogleProvider(stack, 'google', { project: 'my-project', zone: 'europe-west4-a' });

if (kind === 'fleet') {
  const { TpuApiProvider, TpuFleet } = require('cdktf-google-tpu');
  new TpuApiProvider(stack, 'tpu');
  new TpuFleet(stack, 'fleet', { size: Number(count), acceleratorType: 'v3-8', labels: { team: 'ml' } });
} else {
  const { TpuNode } = require(
    kind === 'generated' ? '@cdktf/provider-google/lib/tpu-node' : 'cdktf-google-tpu',
  );
  for (let index = 0; index < count; index++) {
    new TpuNode(stack, `node${index}`, {
      name: `node-${index}`,
      acceleratorType: 'v3-8',
      tensorflowVersion: '2.12.0',
      cidrBlock: `10.${index >> 13}.${(index >> 5) & 255}.${(index & 31) * 8}/29`,
      labels: { team: 'ml' },
    });
  }
}
app.synth();
console.log(process.resourceUsage().maxRSS);
