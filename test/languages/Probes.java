import cdktf.google.tpu.*;
import com.hashicorp.cdktf.TerraformStack;
import com.hashicorp.cdktf.Testing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes what each probe gives, or its error, to a file of its name. java.test.ts judges them. */
public class Probes extends TerraformStack {
  Probes() {
    super(Testing.app(), "app");
    TpuApiProvider.Builder.create(this, "provider").project("my-project").zone("us-east5-a").build();
  }

  String manual() {
    // The manual's blocks go here.
    return TpuTesting.synth(this).getJson();
  }

  Object mistake() {
    return TpuVm.Builder.create(this, "trainer")
        .acceleratorType("v6e-16")
        .dataDisks(List.of(AttachedDisk.builder().sourceDisk("corpus").build()))
        .build();
  }

  Object subtype() {
    return TpuVm.Builder.create(this, "trainer")
        .acceleratorType("v6e-4")
        .bootDiskConfig(ComputeBootDiskConfig.builder().diskType("pd-ssd").build())
        .build();
  }

  static void probe(String name, java.util.function.Supplier<Object> probe) throws Exception {
    String result;
    try {
      result = probe.get().toString();
    } catch (RuntimeException error) {
      result = error.getMessage();
    }
    Files.writeString(Path.of(name), result);
  }

  public static void main(String[] args) throws Exception {
    probe("every-construct", EveryConstruct::json);
    // The starters go here.
    probe("manual", () -> new Probes().manual());
    probe("mistake", () -> new Probes().mistake());
    probe("subtype", () -> new Probes().subtype());
  }
}
