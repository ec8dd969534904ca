// The ring in ns-3. Prints the CPU seconds of the run and the number of transmissions.
#include <ns3/core-module.h>
#include <ns3/network-module.h>

#include <cstdio>
#include <ctime>
#include <deque>
#include <vector>

using namespace ns3;

struct Message { uint32_t number, left; };
struct Row { uint32_t number, sender; double start, end; };
struct Radio {
    Ptr<SimpleNetDevice> device;
    Ptr<SimpleChannel> channel;
    Mac48Address address;
    std::deque<Message> queue;
    std::vector<bool> seen;
    bool busy = false;
};

static std::vector<Radio> radios;
static std::vector<Row> rows;
static Ptr<ExponentialRandomVariable> gaps;
static uint32_t stride, hops, made;
static bool floods;
static Time hopTime;

static void Finish(uint32_t index);

static void Give(uint32_t index, Message message) {
    Radio& radio = radios[index];
    if (floods) {
        if (radio.seen.size() <= message.number) radio.seen.resize(2 * message.number + 1);
        if (radio.seen[message.number]) return;
        radio.seen[message.number] = true;
    }
    radio.queue.push_back(message);
    if (!radio.busy) {
        radio.busy = true;
        Simulator::Schedule(hopTime, &Finish, index);
    }
}

static void Finish(uint32_t index) {
    Radio& radio = radios[index];
    Message message = radio.queue.front();
    radio.queue.pop_front();
    double now = Simulator::Now().GetSeconds();
    rows.push_back({message.number, index, now - hopTime.GetSeconds(), now});
    Mac48Address to =
        floods ? Mac48Address::GetBroadcast() : radios[(index + stride) % radios.size()].address;
    auto packet = Create<Packet>(reinterpret_cast<uint8_t*>(&message), sizeof message);
    radio.channel->Send(packet, 0, to, radio.address, radio.device);
    radio.busy = !radio.queue.empty();
    if (radio.busy) Simulator::Schedule(hopTime, &Finish, index);
}

static bool Receive(uint32_t index, Ptr<NetDevice>, Ptr<const Packet> packet, uint16_t,
                    const Address&) {
    Message message;
    packet->CopyData(reinterpret_cast<uint8_t*>(&message), sizeof message);
    if (floods || --message.left) Give(index, message);
    return true;
}

static void Make(uint32_t index) {
    Give(index, {made++, hops});
    Simulator::Schedule(Seconds(gaps->GetValue()), &Make, index);
}

int main(int, char** arguments) {
    int count = atoi(arguments[1]), reach = atoi(arguments[2]) / 2;
    stride = atoi(arguments[3]), hops = atoi(arguments[4]), floods = atoi(arguments[5]);
    hopTime = Seconds(atof(arguments[6]));
    gaps = CreateObject<ExponentialRandomVariable>();
    gaps->SetAttribute("Mean", DoubleValue(atof(arguments[7])));
    radios.resize(count);
    for (int index = 0; index < count; index++) {
        Radio& radio = radios[index];
        radio.device = CreateObject<SimpleNetDevice>();
        radio.channel = CreateObject<SimpleChannel>();
        radio.device->SetAddress(radio.address = Mac48Address::Allocate());
        CreateObject<Node>()->AddDevice(radio.device);
        radio.device->SetReceiveCallback(MakeBoundCallback(&Receive, uint32_t(index)));
        Simulator::Schedule(Seconds(gaps->GetValue()), &Make, uint32_t(index));
    }
    for (int index = 0; index < count; index++)
        for (int step = -reach; step <= reach; step++)
            if (step) radios[index].channel->Add(radios[(index + step + count) % count].device);
    Simulator::Stop(Seconds(atof(arguments[8])));
    clock_t started = clock();
    Simulator::Run();
    printf("%f %zu\n", double(clock() - started) / CLOCKS_PER_SEC, rows.size());
    fflush(stdout);
    _Exit(0);
}
