// Enumerates the failures of a load, for copied and for moved files.
#include "loader/loader.h"

#include "tests/support/simulated_load.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

using ServerFault = FakeHBase::Fault;

constexpr size_t kStepsToStage = FakeHBase::StepsToStage(SimulatedLoad::kFilesOfFirstCall);
constexpr size_t kStepsToLoad = FakeHBase::StepsToLoad(SimulatedLoad::kFilesOfFirstCall);

constexpr ServerFault kLostRequest{.kind = ServerFault::Kind::kDies, .after_steps = 0};
constexpr ServerFault kLostReply{.kind = ServerFault::Kind::kDies, .after_steps = kStepsToLoad};

// The parameter says whether the sources are moved.
class LoaderTest : public testing::TestWithParam<bool> {
 protected:
  static SimulatedLoad::Options OneRegion() { return {.move = GetParam()}; }
  static SimulatedLoad::Options TwoRegions() { return {.move = GetParam(), .second_region = true}; }

  // The load must succeed, load every row once, lose no source and leave no staging.
  static void ExpectCleanLoad(SimulatedLoad& load) {
    EXPECT_EQ(ErrorOf(load.Run()), "(no error)");
    EXPECT_EQ(load.Breaches(), "");
    EXPECT_FALSE(load.hbase().fault) << "the fault never happened";
  }

  // Expects a clean load for each `chosen` from 0 until the load has no step of that number.
  // `disturb` runs before every step. With a fault, the steps are counted from the fault on.
  using Disturbance = std::function<void(SimulatedLoad& load, size_t step, size_t chosen)>;
  static void ForEachStep(SimulatedLoad::Options options, std::optional<ServerFault> fault,
                          const Disturbance& disturb) {
    for (size_t chosen = 0; !HasFailure(); ++chosen) {
      SCOPED_TRACE(StrFormat("the client's step {}", chosen));
      SimulatedLoad load(options);
      load.hbase().fault = fault;
      load.before_step = [&](size_t step) { disturb(load, step, chosen); };
      ExpectCleanLoad(load);
      if (load.steps() > chosen) continue;
      EXPECT_GE(chosen, 10) << "the load took too few steps";
      return;
    }
  }

  static void KillThere(SimulatedLoad& load, size_t step, size_t chosen) {
    if (step == chosen) load.Kill();
  }

  static void CutPowerThere(SimulatedLoad& load, size_t step, size_t chosen) {
    if (step == chosen) load.Kill(/*power_cut=*/true);
  }

  // Two files of the first region span the new boundary.
  static void SplitThere(SimulatedLoad& load, size_t step, size_t chosen) {
    if (step == chosen) load.hbase().Split("c");
  }
};

INSTANTIATE_TEST_SUITE_P(Files, LoaderTest, testing::Bool(), [](const auto& test) {
  return std::string(test.param ? "Moved" : "Copied");
});

TEST_P(LoaderTest, LoadsEachRegionInOneCall) {
  SimulatedLoad load(TwoRegions());
  ExpectCleanLoad(load);
  EXPECT_EQ(load.report().regions, 2);
  EXPECT_EQ(load.report().files, 5);
  EXPECT_EQ(load.report().retries, 0);
  EXPECT_EQ(load.report().bytes_uploaded, GetParam() ? 0 : 14);
  EXPECT_EQ(Ok(load.files().List("/out/d")).size(), GetParam() ? 0 : 3);
}

TEST_P(LoaderTest, ResumesAfterAKillAtAnyStep) { ForEachStep(TwoRegions(), {}, KillThere); }

TEST_P(LoaderTest, ResumesAfterAPowerCutAtAnyStep) { ForEachStep(TwoRegions(), {}, CutPowerThere); }

TEST_P(LoaderTest, SendsALostRequestAgainWithoutUploadingAgain) {
  for (const size_t call : {0, 1}) {
    SimulatedLoad load(TwoRegions());
    load.hbase().fault = kLostRequest;
    load.hbase().fault->call = call;
    ExpectCleanLoad(load);
    EXPECT_EQ(load.report().retries, 1);
    EXPECT_EQ(load.report().bytes_uploaded, GetParam() ? 0 : 14);
    EXPECT_THAT(load.report().notes, IsEmpty());
  }
}

TEST_P(LoaderTest, CountsACallWhoseReplyWasLostAsLoaded) {
  for (const size_t call : {0, 1}) {
    for (const bool denies_scans : {false, true}) {
      SimulatedLoad load(TwoRegions());
      load.hbase().fault = kLostReply;
      load.hbase().fault->call = call;
      load.hbase().denies_scans = denies_scans;
      ExpectCleanLoad(load);
      EXPECT_EQ(load.report().files, 5);
      EXPECT_THAT(load.report().notes, IsEmpty());
    }
  }
}

TEST_P(LoaderTest, ResumesAfterAKillAtAnyStepAfterALostRequest) {
  ForEachStep(OneRegion(), kLostRequest, KillThere);
}

TEST_P(LoaderTest, ResumesAfterAKillAtAnyStepAfterALostReply) {
  ForEachStep(OneRegion(), kLostReply, KillThere);
}

TEST_P(LoaderTest, OutlivesAServerThatDiesAtAnyStep) {
  for (size_t steps = 0; steps <= kStepsToLoad; ++steps) {
    SCOPED_TRACE(StrFormat("the server's step {}", steps));
    SimulatedLoad load(TwoRegions());
    load.hbase().fault = {.kind = ServerFault::Kind::kDies, .after_steps = steps};
    ExpectCleanLoad(load);
    // The last two steps rename the last file into the region, and open it.
    if (steps > kStepsToStage && steps <= kStepsToLoad - 2) {
      EXPECT_THAT(load.report().notes, ElementsAre(HasSubstr("loaded in two steps")));
    } else {
      EXPECT_THAT(load.report().notes, IsEmpty());
    }
  }
}

TEST_P(LoaderTest, ResumesAfterAPowerCutAtAnyStepAfterAServerDiedBetweenTwoFiles) {
  // The server dies with one file staged, and then with one file in the region.
  for (const size_t steps : {FakeHBase::StepsToStage(1), kStepsToStage + 2}) {
    SCOPED_TRACE(StrFormat("the server's step {}", steps));
    ForEachStep(OneRegion(), ServerFault{.kind = ServerFault::Kind::kDies, .after_steps = steps},
                CutPowerThere);
  }
}

TEST_P(LoaderTest, FollowsARegionThatSplitsAtAnyStep) { ForEachStep(TwoRegions(), {}, SplitThere); }

TEST_P(LoaderTest, FollowsARegionThatRefusesWhileItSplits) {
  ForEachStep(OneRegion(), {}, [](SimulatedLoad& load, size_t step, size_t chosen) {
    load.hbase().split_region_refuses = true;
    SplitThere(load, step, chosen);
  });
}

TEST_P(LoaderTest, FollowsARegionThatSplitsAtAnyStepAfterALostRequest) {
  ForEachStep(OneRegion(), kLostRequest, SplitThere);
}

TEST_P(LoaderTest, ResumesInARegionThatHasSplitSinceTheKill) {
  ForEachStep(OneRegion(), {}, [](SimulatedLoad& load, size_t step, size_t chosen) {
    KillThere(load, step, chosen);
    SplitThere(load, step, chosen);
  });
}

TEST_P(LoaderTest, TriesAgainThoughTheFirstAttemptTookLongerThanTheTimeout) {
  SimulatedLoad load(OneRegion());
  load.hbase().fault = kLostRequest;
  load.before_step = [&](size_t step) {
    if (step == 0) load.PassTime(FakeHBase::kTimeout);
  };
  ExpectCleanLoad(load);
}

TEST_P(LoaderTest, GivesUpAndTakesItsFilesBackIfEveryCallIsRefused) {
  SimulatedLoad load(OneRegion());
  const ServerFault refusal{.kind = ServerFault::Kind::kFails, .after_steps = kStepsToStage};
  load.hbase().fault = refusal;
  load.before_step = [&](size_t) { load.hbase().fault = refusal; };
  EXPECT_THAT(ErrorOf(load.Run()), HasSubstr("refuses hdfs://memory/out/d/abc for the region"));
  EXPECT_GT(load.report().retries, 1);
  EXPECT_THAT(load.hbase().cells(), IsEmpty());
  EXPECT_EQ(load.LostSources() + load.StagingLeft(), "");
}

TEST_P(LoaderTest, TriesAgainAfterAServerFailsAtAnyStepBeforeItCommits) {
  for (size_t steps = 0; steps <= kStepsToStage; ++steps) {
    SCOPED_TRACE(StrFormat("the server's step {}", steps));
    SimulatedLoad load(OneRegion());
    load.hbase().fault = {.kind = ServerFault::Kind::kFails, .after_steps = steps};
    ExpectCleanLoad(load);
  }
}

TEST_P(LoaderTest, DoesNotCountAFileThatTheServerTookButCouldNotOpen) {
  SimulatedLoad load(OneRegion());
  load.hbase().fault = {.kind = ServerFault::Kind::kFails, .after_steps = kStepsToStage + 1};
  if (GetParam()) {
    EXPECT_THAT(ErrorOf(load.Run()), HasSubstr("/out/d/abc has vanished"));
    EXPECT_EQ(load.LostSources() + load.StagingLeft(), "");
  } else {
    ExpectCleanLoad(load);
    EXPECT_THAT(load.report().notes, ElementsAre(HasSubstr("could not be proved")));
  }
}

// The server stalls after each number of steps in turn, and goes on at each later step of the
// client. After no steps at all, the request itself is late.
class LateCallTest : public LoaderTest {
 protected:
  static void ForEachStall(const Disturbance& disturb) {
    for (size_t steps = 0; steps < kStepsToLoad; ++steps) {
      SCOPED_TRACE(StrFormat("the server's step {}", steps));
      ForEachStep(OneRegion(),
                  ServerFault{.kind = ServerFault::Kind::kStalls, .after_steps = steps}, disturb);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Files, LateCallTest, testing::Bool(), [](const auto& test) {
  return std::string(test.param ? "Moved" : "Copied");
});

TEST_P(LateCallTest, IsFencedWheneverItGoesOn) {
  ForEachStall([](SimulatedLoad& load, size_t step, size_t chosen) {
    if (step == chosen) load.hbase().Resume();
  });
}

TEST_P(LateCallTest, IsFencedWhileItKeepsPaceWithTheClient) {
  ForEachStall([](SimulatedLoad& load, size_t step, size_t chosen) {
    if (step >= chosen) load.hbase().Resume(1);
  });
}

TEST_P(LateCallTest, IsFencedByTheRunAfterAKill) {
  ForEachStall([](SimulatedLoad& load, size_t step, size_t chosen) {
    if (step == 0) load.Kill();
    if (step == chosen) load.hbase().Resume();
  });
}

TEST_P(LateCallTest, IsFencedThoughTheServerPutsAFileBackMeanwhile) {
  // The server has staged the second file, and will fail to set its mode.
  const ServerFault stall{.kind = ServerFault::Kind::kStalls,
                          .after_steps = FakeHBase::StepsToStage(2) - 1};
  ForEachStep(OneRegion(), stall, [](SimulatedLoad& load, size_t step, size_t chosen) {
    if (step == chosen) load.hbase().FailStalledCall();
    EXPECT_THAT(load.report().notes, IsEmpty());
  });
}

TEST_P(LateCallTest, IsStoppedWholeByOneRenameIfItsCommitHasNotBegun) {
  for (size_t steps = 0; steps <= kStepsToStage; ++steps) {
    SCOPED_TRACE(StrFormat("the server's step {}", steps));
    // Once the last file is staged, the client's first attempt at a rename finds nothing.
    const size_t attempts = steps < kStepsToStage - 1 ? 1 : 2;
    SimulatedLoad load(OneRegion());
    load.hbase().fault = {.kind = ServerFault::Kind::kStalls, .after_steps = steps};
    load.before_step = [&](size_t step) {
      if (step != attempts) return;
      load.hbase().Resume();
      EXPECT_THAT(load.hbase().cells(), IsEmpty());
    };
    ExpectCleanLoad(load);
  }
}

TEST_P(LateCallTest, IsNotTornApartIfItFinishesWithinTheTimeout) {
  SimulatedLoad load(OneRegion());
  load.hbase().fault = {.kind = ServerFault::Kind::kStalls, .after_steps = kStepsToStage + 2};
  load.before_step = [&](size_t step) {
    if (step == 8) load.hbase().Resume();
  };
  ExpectCleanLoad(load);
  EXPECT_EQ(load.report().files, SimulatedLoad::kFilesOfFirstCall);
  EXPECT_THAT(load.report().notes, IsEmpty());
}

}  // namespace
}  // namespace hbulk
