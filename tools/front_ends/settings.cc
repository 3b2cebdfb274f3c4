#include "tools/front_ends/settings.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

// Each list has patterns with spaces between them. KEY=VALUE matches that value only. The first
// pattern that matches decides, and one that starts with '!' takes its keys out of the list.

constexpr std::string_view kClusterProperties =
    "hbase.zookeeper.* zookeeper.znode.parent hbase.master* hbase.client.bootstrap.* "
    "hbase.client.registry.* hbase.client.netty.tls.* hbase.rpc.protection hbase.rpc.tls.* "
    "hbase.security.* hbase.regionserver.kerberos.* hbase.rootdir hadoop.security.* "
    "hadoop.rpc.protection fs.default* dfs.name* dfs.ha.* dfs.http.* dfs.encrypt.* "
    "dfs.data.transfer.* ssl.client.*";

// For each of these properties, a front end either honours the value or refuses it.
constexpr std::string_view kHonouredProperties =
    "importtsv.* create.table no.strict ignore.unmatched.families hbase.hregion.max.filesize "
    "hbase.mapreduce.hfileoutputformat.compression "
    "hbase.mapreduce.hfileoutputformat.datablock.encoding "
    "hbase.mapreduce.hfileoutputformat.compaction.exclude "
    "hbase.loadincremental.fail.if.need.split.hfile "
    "hbase.mapreduce.bulkload.assign.sequenceNumbers hbase.put.timestamp hive.hbase.generatehfiles "
    "hfile.family.path hfile.compression hive.metastore.warehouse.dir hive.cli.print.header "
    "pig.hbase.caster sqoop.hbase.add.row.key sqoop.bigdecimal.format.string "
    "sqoop.hbase.insert.put.transformer.class";

// Properties that cannot change which cells are written.
constexpr std::string_view kTuningProperties =
    // These keys choose the records or the code that makes cells, so they are excluded from the
    // wider patterns below.
    "!mapreduce.input.pathFilter.class !mapred.input.pathFilter.class !mapred*.line*.maxlength "
    "!mapreduce.job.*format.class !mapred.*.format.class !mapreduce.job.map.class "
    "!mapreduce.job.reduce.class !mapreduce.job.combine.class !mapred.mapper.class "
    "!mapred.reducer.class !mapred.combiner.class "
    "spark.sql.session.timeZone=utc !spark.sql.session.timeZone "
    // Hadoop, and the engines that run on it.
    "mapreduce.* mapred.* yarn.* tez.* spark.* dfs.* fs.* ipc.* hadoop.* oozie.* log4j.* "
    "io.sort.* io.file.* io.compression.* io.seqfile.* io.serializations tmpjars tmpfiles "
    "textinputformat.record.delimiter= java.io.tmpdir java.library.path java.net.* java.security.* "
    "javax.security.* sun.security.* user.timezone=utc file.encoding=utf-8 "
    // HBase's client, and its bulk load.
    "hbase.client.* hbase.rpc.* hbase.ipc.* hbase.htable.* hbase.hconnection.* "
    "hbase.regionserver.* hbase.scan.* hbase.bulkload.* hbase.*tmp.dir hbase.cluster.distributed "
    "hbase.defaults.for.version* hbase.loadincremental.threads.max "
    "hbase.loadincremental.validate.hfile hbase.mapreduce.bulkload.max.hfiles.* "
    "hbase.mapreduce.bulkload.by.family always.copy.files zookeeper.* "
    // Hive.
    "hive.exec.default.partition.name=__hive_default_partition__ !hive.exec.default.partition.name "
    "hive.groupby.position.alias=true hive.groupby.orderby.position.alias=true "
    "!hive.groupby.*position.alias hive.orderby.position.alias=true hive.variable.substitute=true "
    "hive.variable.substitute.depth hive.support.quoted.identifiers=column "
    "hive.local.time.zone=utc hive.exec.* hive.execution.* hive.optimize.* hive.auto.* "
    "hive.vectorized.* hive.tez.* hive.llap.* hive.spark.* hive.prewarm.* hive.merge.* hive.map.* "
    "hive.mapjoin.* hive.mapred.* hive.groupby.* hive.multigroupby.* hive.join.* hive.skewjoin.* "
    "hive.smbjoin.* hive.convert.join.* hive.ignore.mapjoin.hint hive.hashtable.* hive.ppd.* "
    "hive.cbo.* hive.stats.* hive.compute.* hive.fetch.* hive.limit.* hive.enforce.* "
    "hive.strict.checks.* hive.txn.* hive.lock.* hive.compactor.* hive.support.concurrency "
    "hive.metastore.* hive.msck.* hive.server2.* hive.zookeeper.* hive.security.* hive.warehouse.* "
    "hive.blobstore.* hive.orc.* hive.cli.* hive.resultset.* hive.query.* hive.querylog.* "
    "hive.session.* hive.log.* hive.root.logger hive.aux.jars.path hive.downloaded.resources.dir "
    "hive.intermediate.compression.* hive.hadoop.* hive.input.format=*hiveinputformat "
    "hive.default.fileformat=textfile hive.hbase.bulk hive.hbase.wal.enabled hive.hbase.snapshot.* "
    "total.order.partitioner.* parquet.compression parquet.*.size orc.compress* avro.output.codec "
    // Pig.
    "default_parallel job.name job.priority debug verbose stream.skippath stop.on.failure "
    "aggregate.warning opt.* udf.import.list pig.exec.* pig.tez.* pig.spark.* pig.auto.local.* "
    "pig.tmpfilecompression* pig.temp.* pig.*SplitCombination pig.splitCombination "
    "pig.maxCombinedSplitSize pig.cachedbag.* pig.spill.* pig.skewedjoin.* pig.optimizer.* "
    "pig.additional.jars* pig.user.cache.* pig.logfile pig.pretty.print.schema pig.script.* "
    "pig.stats.* pig.schematuple* pig.ats.enabled pig.disable.counter output.compression.* "
    // Sqoop.
    "org.apache.sqoop.splitter.* org.apache.sqoop.credentials.* sqoop.throwOnError "
    "sqoop.hbase.security.token.skip "
    "sqoop.export.* oraoop.disabled";

constexpr std::string_view kIdleTableProperties =
    "transactional=false !transactional* !columns* "
    "last_modified_* spark.sql.* impala.* kudu.table_id external.table.purge auto.purge "
    "discover.partitions partition.retention.period compactor.* compactorthreshold.* "
    "serialization.ddl serialization.lib=*lazysimpleserde serialization.escape.crlf "
    "serialization.last.column.takes.rest=false hive.serialization.extend.* "
    "hive.serialization.decode.binary.as.base64=true "
    "hive.lazysimple.extended_boolean_literal=false "
    "skip.*.line.count=0 timestamp.formats= textinputformat.record.delimiter= "
    "orc.compress* orc.stripe.size orc.row.index.stride orc.create.index orc.bloom.filter.* "
    "parquet.compress* parquet.*.size parquet.enable.dictionary avro.output.codec "
    "hbase.scan.* hbase.mapred.output.outputtable hbase.columns.mapping.prefix.hide "
    "hive.hbase.bulk hive.hbase.wal.enabled "
    // Hive's statistics and people's remarks have plain names, such as numRows and creator.
    "!*.* *";

bool IsListed(std::string_view list, const std::string& key, const std::string& value = "") {
  for (std::string_view pattern : Split(list, ' ')) {
    const bool excludes = pattern.starts_with('!');
    pattern.remove_prefix(excludes ? 1 : 0);
    const std::string text = pattern.contains('=') ? key + "=" + ToLower(value) : key;
    if (fnmatch(std::string(pattern).c_str(), text.c_str(), 0) == 0) return !excludes;
  }
  return false;
}

}  // namespace

bool IsClusterProperty(const std::string& key) { return IsListed(kClusterProperties, key); }

Status CheckProperty(const std::string& key, const std::string& value) {
  if (IsClusterProperty(key) || IsListed(kHonouredProperties, key) ||
      IsListed(kTuningProperties, key, value)) {
    return {};
  }
  return UsageError(
      "hbulk lacks the property {}, which could change the result; leave it out if the job does "
      "not depend on it",
      Quote(key));
}

bool IsIdleTableProperty(const std::string& key, const std::string& value) {
  return IsListed(kIdleTableProperties, key, value);
}

}  // namespace hbulk
