import cdktf.google.tpu.*;
import com.hashicorp.cdktf.GcsBackend;
import com.hashicorp.cdktf.TerraformOutput;
import com.hashicorp.cdktf.TerraformStack;
import com.hashicorp.cdktf.TerraformVariable;
import com.hashicorp.cdktf.Testing;
import com.hashicorp.cdktf.Token;
import com.hashicorp.cdktf.providers.google.provider.GoogleProvider;
import java.util.List;
import java.util.Map;

/** The stack of stack.ts. */
class EveryConstruct {
  static String json() {
    var stack = new TerraformStack(Testing.app(), "app");
    GoogleProvider.Builder.create(stack, "google").project("my-project").zone("us-east5-a").build();
    TpuApiProvider.Builder.create(stack, "provider").defaultLabels(Map.of("team", "ml")).build();
    ProviderVersions.google(stack, "6.49.2");
    TpuApis.enable(stack);
    TpuChecks.acknowledge(stack, "TPU_NODE_ENDED", "It exists.");

    var network = TpuNetwork.Builder.create(stack, "network").nat(NatMode.CREATE).mtu(8896).build();
    var identity = new TpuIdentity(stack, "identity");
    var bucket = TpuBucket.Builder.create(stack, "bucket").name("checkpoints").build();
    bucket.grantReadWrite(identity);
    TpuBucket.fromName(stack, "corpus", "corpus").grantRead(identity);
    var reservation = TpuReservation.Builder.create(stack, "reservation").name("research").chips(256).build();
    TpuBudget.Builder.create(stack, "budget").maxChips(512).build();

    var request = QueuedResource.Builder.create(stack, "request")
        .acceleratorType(AcceleratorType.V6E_16)
        .sliceCount(2)
        .network(network)
        .identity(identity)
        .startupScript(StartupScript.compose(List.of(
            StartupScript.mountBucket(bucket, MountBucketOptions.builder().mountPath("/mnt/checkpoints").build()),
            "echo \"${HOSTNAME} héllo\"")))
        .capacityOptions(List.of(
            CapacityOption.builder().reservationName(reservation.getReservationName()).build(),
            CapacityOption.builder().spot(true).waitFor("20m").build()))
        .build();
    TpuRun.Builder.create(stack, "run")
        .runOn(request)
        .bucket(bucket)
        .code(System.getenv("TRAINING_CODE"))
        .requirements("requirements.txt")
        .command(List.of("python", "train.py", "${HOME}"))
        .secrets(Map.of("HF_TOKEN", "hf-token"))
        .whenDone(WhenDone.KEEP)
        .build();
    var vm = TpuVm.Builder.create(stack, "vm")
        .acceleratorType(Accelerator.fromTopology("v6e", "2x2"))
        .networkConfigs(List.of(NetworkConfig.builder().enableExternalIps(true).build()))
        .dependsOn(List.of(request))
        .build();
    TpuFleet.Builder.create(stack, "fleet")
        .acceleratorType("v6e-1")
        .size(3)
        .dataDisk(FleetDataDisk.builder().sizeGb(100).build())
        .build();
    TpuNode.Builder.create(stack, "node")
        .acceleratorType("v3-8")
        .tensorflowVersion("2.12.0")
        .zone("europe-west4-a")
        .build();
    TpuSlice.Builder.create(stack, "slice").acceleratorType("v6e-4").network(network).spot(true).build();
    TpuNodePool.Builder.create(stack, "pool")
        .cluster("training")
        .acceleratorType("v6e-16")
        .taints(List.of(Taint.builder().key("team").value("ml").effect("NO_SCHEDULE").build()))
        .build();

    var cluster = TpuCluster.Builder.create(stack, "cluster").network(network).build();
    var job = TpuJob.Builder.create(stack, "job")
        .runOn(cluster.addNodePool(
            "trillium", TpuNodePoolOptions.builder().acceleratorType("v6e-16").sliceCount(2).build()))
        .image("python:3.12")
        .command(List.of("echo", "${HOME}"))
        .mounts(List.of(BucketMount.builder().bucket(bucket).mountPath("/checkpoints").build()))
        .build();
    job.patchPod(
        Map.of("spec", Map.of("enableServiceLinks", Token.nullValue(), "priority", 7, "newer", 1)),
        PatchOptions.builder().newerFields(List.of("newer")).build());
    TpuService.Builder.create(stack, "service")
        .runOn(TpuComputeClass.Builder.create(stack, "class")
            .cluster(cluster)
            .acceleratorType("v6e-8")
            .capacityOptions(List.of(CapacityOption.builder().spot(true).build(), CapacityOption.builder().build()))
            .build())
        .image("vllm/vllm-tpu:latest")
        .secrets(Map.of("HF_TOKEN", SecretKeyRef.builder().name("hugging-face").key("token").build()))
        .build();
    var files = TpuFileSystem.Builder.create(stack, "files").network(network).sizeGb(9000).type(FileSystemType.LUSTRE).build();
    var llm = VllmService.Builder.create(stack, "llm")
        .runOn(cluster.addNodePool("serving", TpuNodePoolOptions.builder().acceleratorType("v6e-16").sliceCount(3).build()))
        .model("/weights")
        .version("0.32.0")
        .cache(files)
        .volumes(List.of(StorageMount.builder()
            .storage(TpuDisk.Builder.create(stack, "weights").snapshot("llama").build())
            .mountPath("/weights")
            .build()))
        .autoscaling(Autoscaling.builder().maxReplicas(2).metric("vllm:kv_cache_usage_perc").target(0.7).build())
        .rollout(Rollout.builder().surge(1).waitUntilReady("30m").build())
        .expose(Expose.builder().type(ExposeType.GATEWAY).publicValue(true).build())
        .build();
    TpuClaim.Builder.create(stack, "claim").cluster(cluster).sizeGb(100).build();

    var shared = TpuNodePool.fromExisting(stack, "shared",
        ExistingPoolProps.builder().cluster(cluster).name("shared").acceleratorType("v6e-16").sliceCount(2).build());
    var queues = TpuQueues.Builder.create(stack, "queues")
        .cluster(cluster)
        .pools(List.of(shared))
        .priorities(Map.of("high", 1000))
        .build();
    var quotas = List.of(PoolQuota.builder().pool(shared).chips(16).build());
    TpuJob.Builder.create(stack, "one-client")
        .runOn(shared)
        .team(queues.addTeam("speech", TpuTeamOptions.builder().quotas(quotas).identity(identity).build()))
        .priority("high")
        .image("python:3.12")
        .resources(Resources.builder().cpu(8).memory("32Gi").build())
        .pathways(Pathways.builder()
            .runOn(cluster.addCpuPool("head", CpuPoolOptions.builder().maxNodes(2).build()))
            .bucket(bucket)
            .build())
        .build();
    cluster.addManifests("extras", List.of(Map.of(
        "apiVersion", "v1", "kind", "ConfigMap",
        "metadata", Map.of("name", "settings"), "data", Map.of("HOME_DIR", "${HOME}"))));
    cluster.addHelmChart("ray", HelmChartOptions.builder().chart("./ray").values(Map.of("replica_count", 2)).build())
        .patchObject("Deployment", "ray", Map.of("spec", Map.of("replicas", 3)));

    var alerts = TpuAlerts.Builder.create(stack, "alerts")
        .notify(Notify.builder().emails(List.of("team@example.com")).build())
        .idleFor("1h")
        .build();

    GcsBackend.Builder.create(stack).bucket("state").prefix("research").build();
    TerraformVariable.Builder.create(stack, "team").defaultValue("ml").build();
    var keeper = TpuKeeper.Builder.create(stack, "keeper")
        .every("10m")
        .notify(Notify.builder().emails(List.of("team@example.com")).build())
        .build();

    TerraformOutput.Builder.create(stack, "endpoint").value(llm.getAddress()).build();
    TerraformOutput.Builder.create(stack, "log").value(keeper.getLogsCommand()).build();
    TerraformOutput.Builder.create(stack, "dashboard").value(alerts.getDashboardUrl()).build();
    TerraformOutput.Builder.create(stack, "workers").value(request.getWorkerIps()).build();
    TerraformOutput.Builder.create(stack, "address").value(vm.getNetworkEndpoints().get(0).getIpAddress()).build();
    TerraformOutput.Builder.create(stack, "chips").value(TpuReport.of(stack).getChips()).build();
    return TpuTesting.synth(stack).getJson();
  }
}
