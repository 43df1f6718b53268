<?xml version="1.0" encoding="UTF-8"?>
<!-- Flume's own HBase sink, which only tools/bench runs, beside the jars of flume.xml and hbase.xml.
     Nothing is built from this file. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>notetrail</groupId>
  <artifactId>flume-hbase-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.flume.flume-ng-sinks</groupId>
      <artifactId>flume-ng-hbase2-sink</artifactId>
      <version>1.11.0</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
