<?xml version="1.0" encoding="UTF-8"?>
<!-- HBase and its thrift2 gateway, on loopback and a local disk. A bank runs HBase on HDFS, and
     needs only the gateway's part. tools/cluster fills in the names between at signs. -->
<configuration>
  <!-- The gateway. It has no authentication, so it stays on loopback beside the sink. -->
  <property><name>hbase.regionserver.thrift.ipaddress</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.thrift.port</name><value>@GATEWAY_PORT@</value></property>
  <property><name>hbase.regionserver.thrift.framed</name><value>@FRAMED@</value></property>
  <property><name>hbase.regionserver.thrift.compact</name><value>@COMPACT@</value></property>
  <property><name>hbase.thrift.info.port</name><value>-1</value></property>

  <!-- The gateway gives up before the sink does, so that the sink learns the cause. -->
  <property><name>hbase.client.operation.timeout</name><value>@GATEWAY_TIMEOUT_MS@</value></property>
  <property><name>hbase.client.meta.operation.timeout</name><value>@GATEWAY_TIMEOUT_MS@</value></property>
  <property><name>hbase.rpc.timeout</name><value>@GATEWAY_TIMEOUT_MS@</value></property>
  <property><name>hbase.client.pause</name><value>50</value></property>
  <property><name>hbase.client.retries.number</name><value>10</value></property>

  <!-- It finds HBase without ZooKeeper, whose sessions do not outlive a standalone HBase. -->
  <property><name>hbase.client.registry.impl</name><value>org.apache.hadoop.hbase.client.RpcConnectionRegistry</value></property>
  <property><name>hbase.client.bootstrap.servers</name><value>@REGION_SERVERS@</value></property>

  <property><name>hbase.cluster.distributed</name><value>@DISTRIBUTED@</value></property>

  <!-- Paths start from the working folder. Separate processes share the root folder. -->
  <property><name>hbase.tmp.dir</name><value>${user.dir}/temp</value></property>
  <property><name>hbase.rootdir</name><value>file://${user.dir}/@DATA@</value></property>
  <property><name>hbase.zookeeper.property.dataDir</name><value>${user.dir}/zookeeper</value></property>

  <!-- Sync the log to disk for HBase's own tables too. The sink asks for that in every write. -->
  <property><name>hbase.wal.hsync</name><value>true</value></property>

  <!-- Listeners. The web pages would bind every interface. -->
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.port</name><value>@MASTER_PORT@</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.port</name><value>@REGION_SERVER_PORT@</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>@ZOOKEEPER_PORT@</value></property>

  <!-- A busy machine must not look like a dead server. Only a separate region server gets a
       short session, because its regions move when that ends. -->
  <property><name>zookeeper.session.timeout</name><value>@SESSION_TIMEOUT_MS@</value></property>
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>120000</value></property>
  <property><name>hbase.zookeeper.property.maxSessionTimeout</name><value>120000</value></property>

  <!-- Wait for no more region servers than there are. Leave hbase.regionserver.msginterval
       alone: for each report, the server prints every request under way as text. -->
  <property><name>hbase.master.wait.on.regionservers.maxtostart</name><value>@REGION_SERVER_COUNT@</value></property>
  <property><name>hbase.procedure.remote.dispatcher.delay.msec</name><value>10</value></property>
  <property><name>hbase.assignment.dispatch.wait.msec</name><value>10</value></property>

  <!-- Many regions share a small heap, and each would reserve 2 MiB for every family. -->
  <property><name>hbase.hregion.memstore.mslab.chunksize</name><value>524288</value></property>
  <property><name>hbase.regionserver.handler.count</name><value>16</value></property>
</configuration>
