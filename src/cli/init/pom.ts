/** The POM of a Java project. The example's is generated from it, and the build of the jar uses the same versions. */

export const PINNED_VERSIONS = `  <!-- jsii's POMs give ranges, and Maven would fetch the POM of every version in them. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>software.constructs</groupId>
        <artifactId>constructs</artifactId>
        <version>10.4.2</version>
      </dependency>
      <dependency>
        <groupId>software.amazon.jsii</groupId>
        <artifactId>jsii-runtime</artifactId>
        <version>1.140.0</version>
      </dependency>
      <dependency>
        <groupId>org.jetbrains</groupId>
        <artifactId>annotations</artifactId>
        <version>19.0.0</version>
      </dependency>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.23.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>`;

const HELM = `
    <dependency>
      <groupId>com.hashicorp</groupId>
      <artifactId>cdktf-provider-helm</artifactId>
      <version>12.1.2</version>
    </dependency>`;

export const pom = (name: string, repositoryUrl: string, libraryVersion: string, needsHelm = false): string =>
  `<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>${name}</artifactId>
  <version>1.0</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <exec.mainClass>Main</exec.mainClass>
    <!-- jsii leaves a thread running, which Maven would wait for. -->
    <exec.cleanupDaemonThreads>false</exec.cleanupDaemonThreads>
  </properties>

  <repositories>
    <repository>
      <id>cdktf-google-tpu</id>
      <url>${repositoryUrl.replaceAll('&', '&amp;')}</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>cdktf.google.tpu</groupId>
      <artifactId>cdktf-google-tpu</artifactId>
      <version>${libraryVersion}</version>
    </dependency>${needsHelm ? HELM : ''}
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

${PINNED_VERSIONS}

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
    </plugins>
  </build>
</project>
`;
