#include "service/host/pipe_server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/windows/overlapped_ptr.hpp>
#include <boost/asio/windows/stream_handle.hpp>
#include <boost/asio/write.hpp>

#include <deque>
#include <list>
#include <map>
#include <utility>

#include "platform/windows/pipe.h"
#include "platform/windows/sddl.h"
#include "platform/windows/security.h"
#include "platform/windows/token.h"

namespace nvpe::win {

namespace asio = boost::asio;
using boost::system::error_code;

struct Connection {
  explicit Connection(asio::io_context& io) : pipe(io), deadline(io) {}
  asio::windows::stream_handle pipe;
  asio::steady_timer deadline;
  bool is_connected = false;
  Caller caller;
  std::string request;
  std::string reply;
};
using Client = std::shared_ptr<Connection>;

namespace {

constexpr int kListeners = 8;
constexpr std::size_t kMaxClients = 512;
constexpr std::size_t kMaxUnreadReplies = 64 << 20;
constexpr auto kTimeToAsk = std::chrono::seconds(5);
constexpr auto kTimeToBeAnswered = std::chrono::seconds(20);

// An admin both by the token that the pipe shows and by the client process's own. Whoever cannot be
// identified is nobody, and sees only what is shared.
Caller identify(HANDLE pipe) {
  Caller caller;
  try {
    caller = caller_of(pipe_client_token(pipe).get());
    if (!std::exchange(caller.is_admin, false)) return caller;
    ULONG id = 0;
    HANDLE token = nullptr;
    const Handle process(
        GetNamedPipeClientProcessId(pipe, &id) ? OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id) : nullptr);
    if (process && OpenProcessToken(process.get(), TOKEN_QUERY, &token))
      caller.is_admin = caller_of(Handle(token).get()).is_admin;
  } catch (const IoError&) {
    caller.is_admin = false;
  }
  return caller;
}

std::string lane_of(const Connection& client) {
  std::string lane = client.caller.sids.empty() ? "" : client.caller.sids.front().text();
  try {
    return lane.append(kCommands.name(parse_request(client.request).command));
  } catch (const BadRequest&) {
    return lane;
  }
}

}  // namespace

class PipeServer::Clients : public std::enable_shared_from_this<Clients> {
 public:
  Clients(asio::io_context& io, Answer answer) : io_(io), answer_(std::move(answer)) {}

  void listen(bool is_first) {
    Handle pipe = own(CreateNamedPipeW(
        kPipeName, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | (is_first ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0),
        PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, 4096, 4096, 0,
        descriptor_.attributes()));
    check(pipe, "create", "the pipe (this needs admin rights, and no other nvpe service may be running)");
    const Client client = all_.emplace_back(std::make_shared<Connection>(io_));
    client->pipe.assign(pipe.get());
    std::ignore = pipe.release();
    asio::windows::overlapped_ptr io(
        io_, [self = shared_from_this(), client](error_code error, std::size_t) { self->on_connect(client, error); });
    const DWORD error = ConnectNamedPipe(client->pipe.native_handle(), io.get()) ? ERROR_IO_PENDING : GetLastError();
    if (error == ERROR_IO_PENDING) {
      io.release();
    } else {
      io.complete(
          {static_cast<int>(error == ERROR_PIPE_CONNECTED ? ERROR_SUCCESS : error), boost::system::system_category()},
          0);
    }
  }

  void close() {
    is_closed_ = true;
    lanes_.clear();
    while (!all_.empty()) drop(all_.front());
  }

 private:
  // A new instance comes before the old one can close, so the name is never free.
  void on_connect(const Client& client, error_code error) {
    if (is_closed_) return;
    replace_listener();
    if (error) return drop(client);
    client->is_connected = true;
    all_.splice(all_.end(), all_, std::ranges::find(all_, client));
    shed_load();
    allow(client, kTimeToAsk);
    asio::async_read_until(client->pipe, asio::dynamic_buffer(client->request, kMaxRequestSize + 1), '\n',
                           [self = shared_from_this(), client](error_code failure, std::size_t size) {
                             self->on_request(client, failure, size);
                           });
  }

  void replace_listener() {
    try {
      listen(false);
    } catch (const IoError&) {
      const auto pause = std::make_shared<asio::steady_timer>(io_, std::chrono::seconds(1));
      pause->async_wait([self = shared_from_this(), pause](error_code) {
        if (!self->is_closed_) self->replace_listener();
      });
    }
  }

  void on_request(const Client& client, error_code error, std::size_t size) {
    const bool is_oversized = error == asio::error::not_found;
    if (!client->pipe.is_open() || (error && !is_oversized)) return drop(client);
    if (!is_oversized) client->request.resize(size - 1);
    client->caller = identify(client->pipe.native_handle());
    allow(client, kTimeToBeAnswered);
    const bool was_idle = lanes_.empty();
    lanes_[lane_of(*client)].push_back(client);
    if (was_idle) answer_later();
  }

  void answer_later() {
    asio::post(io_, [self = shared_from_this()] { self->answer_next(); });
  }

  // One answer for each turn of the loop, going round users and commands, so that a flood of one
  // kind delays another by a single answer.
  void answer_next() {
    if (lanes_.empty()) return;
    auto lane = lanes_.upper_bound(last_lane_);
    if (lane == lanes_.end()) lane = lanes_.begin();
    last_lane_ = lane->first;
    const Client client = lane->second.front();
    lane->second.pop_front();
    if (lane->second.empty()) lanes_.erase(lane);
    if (!lanes_.empty()) answer_later();
    if (!client->pipe.is_open()) return;

    client->reply = answer_(client->request, client->caller);
    asio::async_write(client->pipe, asio::buffer(client->reply),
                      [self = shared_from_this(), client](error_code, std::size_t) { self->drop(client); });
    shed_load();
  }

  void allow(const Client& client, std::chrono::seconds time) {
    client->deadline.expires_after(time);
    client->deadline.async_wait([self = shared_from_this(), client](error_code cancelled) {
      if (!cancelled) self->drop(client);
    });
  }

  // The oldest go first: honest clients are quick.
  void shed_load() {
    std::size_t unread = 0;
    for (const Client& client : all_) unread += client->reply.size();
    for (auto next = all_.begin(); next != all_.end() && (all_.size() > kMaxClients || unread > kMaxUnreadReplies);) {
      const Client client = *next++;
      if (!client->is_connected || (all_.size() <= kMaxClients && client->reply.empty())) continue;
      unread -= client->reply.size();
      if (unread > 0 || client->reply.empty()) drop(client);
    }
  }

  // Closing, unlike disconnecting, leaves the client what it has not read yet.
  void drop(Client client) {  // NOLINT(performance-unnecessary-value-param): it may be the list's own element
    error_code ignored;
    std::ignore = client->pipe.close(ignored);
    client->deadline.cancel();
    all_.remove(client);
    for (auto& [name, lane] : lanes_) std::erase(lane, client);
    std::erase_if(lanes_, [](const auto& lane) { return lane.second.empty(); });
  }

  asio::io_context& io_;
  Answer answer_;
  Descriptor descriptor_{kPipeSddl};
  std::list<Client> all_;
  std::map<std::string, std::deque<Client>> lanes_;
  std::string last_lane_;
  bool is_closed_ = false;
};

PipeServer::PipeServer(asio::io_context& io, Answer answer)
    : clients_(std::make_shared<Clients>(io, std::move(answer))) {
  for (int i = 0; i < kListeners; ++i) clients_->listen(i == 0);
}

// NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer cannot fail on Windows
PipeServer::~PipeServer() { clients_->close(); }

}  // namespace nvpe::win
